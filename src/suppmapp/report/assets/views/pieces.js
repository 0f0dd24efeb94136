// The list of pieces, to open one or to choose a second for a pair.

import { remember } from "base/address.js";
import { table } from "base/controls.js";
import { box, html, show } from "base/dom.js";
import { counted, whole } from "base/words.js";
import { formStrip } from "charts/form.js";
import { detailsOf } from "model/details.js";
import { pairLink, pieceLink, pieceNamed, pieces, report } from "model/report.js";
import { search, searchBox, typedSearch } from "model/search.js";
import { lengthOf } from "views/piece.js";

const otherName = (piece) => [piece.piece, piece.title].find((one) => one !== piece.name);

// A number of frames means little, so it gives way to the duration once that has been read.
function lengthCell(piece) {
  const cell = box("span", lengthOf(piece));
  const timed = ({ clock }) => clock?.length && show(cell, clock.length);
  if (piece.grid === "frames") detailsOf(piece).then(timed, () => {}); // the piece's page says why not
  return cell;
}

function searchable(link, isListed = () => true) {
  const [status, results] = [html("p.note", { role: "status" }), box("div.results")];
  const named = (piece) => [
    link(piece),
    box("small", otherName(piece)),
    piece.problem && box("small.wrong", "✗ Could not be used"),
  ];
  const columns = [
    ["Piece", named],
    report.genre.genres.length > 1 && ["Genre", (piece) => piece.genre, "optional word"],
    ["Length", (piece) => piece.steps != null && lengthCell(piece), "number optional"],
    ["Repeats", (piece) => piece.repeats != null && whole(piece.repeats), "number optional"],
    report.hasForm && ["Form", (piece) => formStrip(piece), "form"],
  ];
  function draw() {
    const found = search(typedSearch()).filter(isListed);
    show(status, `${whole(found.length)} of ${counted(pieces.filter(isListed).length, "piece")}`);
    show(results, found.length > 0 && table("rows", columns, found, 30));
  }
  function searched() {
    remember("rows", null);
    draw();
  }
  draw();
  return [searchBox(searched), status, results];
}

export const piecesView = () => [box("h1", "Pieces"), searchable((piece) => pieceLink(piece))];

export function chooseView(id) {
  const first = pieceNamed(id);
  const isOther = (piece) => piece !== first && piece.steps != null;
  return [
    box("h1", `Compare ${first.name} with…`),
    searchable((piece) => pairLink(first, piece), isOther),
  ];
}
