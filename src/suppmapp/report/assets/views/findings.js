// The first page: the answer, how good it is, and what went wrong.

import { folded, paged, table } from "base/controls.js";
import { box, note, section } from "base/dom.js";
import { counted, distinct, score, whole } from "base/words.js";
import { formStrip } from "charts/form.js";
import {
  bestGenreModel,
  judge,
  methodNames,
  pieceLink,
  pieces,
  readable,
  report,
  settingWords,
} from "model/report.js";
import { boundariesSection, boundaryScores, levelName } from "views/boundaries.js";
import { containedSection } from "views/contained.js";
import { genreSection } from "views/genre.js";
import { groups, groupsSection } from "views/groups.js";
import { missesSection, scoresSection, shownScores } from "views/scores.js";
import { sweepSection } from "views/sweep.js";

const failed = pieces.filter((piece) => piece.problem);
const empty = pieces.filter((piece) => piece.repeats === 0);
const remarked = pieces.filter((piece) => piece.remarks);

export function findingsView() {
  return [
    answer(),
    keyFigures(),
    failed.length > 0 && failuresSection(),
    groups.length ? groupsSection() : piecesSection(),
    containedSection(),
    shownScores.length > 0 && [scoresSection(), missesSection()],
    sweepSection(),
    boundaryScores.length > 0 && boundariesSection(),
    genreSection(),
    cautionsSection(),
  ];
}

function answer() {
  const all = counted(readable.length, "piece");
  if (!methodNames.length) return box("h1", all);
  const [one, many, none] = judge
    ? ["group of versions", "groups of versions", "No versions"]
    : ["matching pair", "matching pairs", "No matching pairs"];
  return [
    box("h1", `${groups.length ? counted(groups.length, one, many) : none} among ${all}`),
    note(
      judge
        ? `Two pieces are versions when method ${judge.name} puts them at most ${judge.limit} apart, and neither is only a part of the other. The same music is 0 apart, and unrelated music nearly 1.`
        : `Each is among the other’s nearest by ${methodNames[0]}, which need not make them versions.`,
    ),
  ];
}

function keyFigures() {
  const versions = shownScores.find((row) => row.method === methodNames[0]);
  const [boundaries] = boundaryScores;
  const one = (value, words, name = "div") => box(name, box("strong", value), box("small", words));
  const grouped = distinct(groups.flat()).length;
  return box(
    "div.figures",
    grouped > 0 && one(whole(grouped), judge ? "pieces with a version" : "pieces in a pair"),
    versions && one(score(versions.map), `mean average precision, ${versions.method}`),
    boundaries &&
      one(
        score(boundaries.f_measure),
        `F-measure of ${levelName(boundaries)}, ${boundaries.method}`,
      ),
    bestGenreModel &&
      one(score(bestGenreModel.balanced_accuracy), "best balanced accuracy for genre"),
    empty.length > 0 && one(whole(empty.length), "with no repeats for MaPP"),
    failed.length > 0 && one(whole(failed.length), "could not be used", "div.wrong"),
  );
}

function failuresSection() {
  const columns = [
    ["Piece", (piece) => piece.piece, "name"],
    ["Cause", (piece) => piece.problem],
  ];
  return section("What could not be used", table("failed", columns, failed, 10));
}

function piecesSection() {
  const card = (piece) => box("div.card", box("div.member", pieceLink(piece), formStrip(piece)));
  return section(
    "Pieces",
    note(
      report.hasForm && "Each strip is a piece’s form. ",
      "Open a piece to hear it, and for its nearest neighbours.",
    ),
    paged("pieces", readable, 12, box("div.grid.cards"), card),
  );
}

function cautionsSection() {
  if (!empty.length && !remarked.length) return null;
  const named = ["Piece", (piece) => pieceLink(piece)];
  return section(
    "Worth checking",
    empty.length > 0 &&
      folded(
        "empty",
        `${counted(empty.length, "piece")} with no repeats at ${settingWords()}`,
        note(
          "Methods that compare repeats, such as mapp, cannot match these. Performances and ",
          "recordings need a higher threshold, and short pieces a shorter shingle.",
        ),
        table("empty.rows", [named, ["Steps", (piece) => whole(piece.steps), "number"]], empty, 10),
      ),
    remarked.length > 0 &&
      folded(
        "assumed",
        `${counted(remarked.length, "piece")} in which something had to be assumed`,
        table("assumed.rows", [named, ["Remark", (piece) => piece.remarks]], remarked, 10),
      ),
  );
}
