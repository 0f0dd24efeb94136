// Excerpts and medleys: pieces that lie within other pieces.

import { table } from "base/controls.js";
import { box, note, section } from "base/dom.js";
import { minutes } from "base/words.js";
import { contained, pairLink, pieceLink } from "model/report.js";

function placeOf(row) {
  if (row.start_seconds != null) return `${minutes(row.start_seconds)}–${minutes(row.end_seconds)}`;
  if (row.first_bar != null) return `bars ${row.first_bar}–${row.last_bar}`;
  return `steps ${row.start + 1}–${row.end}`;
}

// For the whole collection, or only what concerns one piece.
export function containedSection(piece = null) {
  const rows = contained
    .filter((row) => !piece || [row.piece, row.neighbour].includes(piece.place))
    .sort((a, b) => a.piece - b.piece || a.start - b.start);
  const columns = [
    ["Piece", ({ whole }) => pieceLink(whole)],
    ["Contains", ({ part }) => pieceLink(part)],
    ["Where", (row) => pairLink(row.whole, row.part, placeOf(row)), "unbroken"],
  ];
  return (
    rows.length > 0 &&
    section(
      "Excerpts and medleys",
      note(
        "One piece lies within another, which does not make them versions. Open a place to hear both.",
      ),
      box("div.narrow", table("contained", columns, rows, 10)),
    )
  );
}
