// How well each method finds the labelled versions, and what it misses.

import { chooser, meterColumn, scoreColumn, wideTable } from "base/controls.js";
import { box, glossary, note, section } from "base/dom.js";
import { counted, distance, score, whole } from "base/words.js";
import {
  byWork,
  contains,
  isShown,
  judge,
  methodNamed,
  methodNames,
  pairLink,
  pieceLink,
  pieces,
  report,
  settingWords,
} from "model/report.js";
import { max } from "vendor/libraries.js";

// The best first.
export const shownScores = methodNames
  .flatMap((method) => report.scores.filter((row) => row.method === method && isShown(row)))
  .sort((a, b) => b.map - a.map);

function recallWords() {
  const most = max(byWork.values(), (members) => members.length);
  const meaning = "The share of searching pieces that are in a right match.";
  if (most <= report.settings.mutual_k + 1) return meaning;
  return (
    `${meaning} Works here have up to ${most} versions, and most of those cannot be each ` +
    "other’s nearest. So recall stays low even when " +
    (judge ? "every group is right: a group joins all confirmed pairs." : "versions come first.")
  );
}

// Methods fail on the same works, so the paired difference tells more than two intervals do.
function intervalOf(row) {
  const [best] = shownScores;
  const paired = report.differences.find(({ methods }) =>
    [row, best].every(({ method }) => methods.includes(method)),
  );
  const clear = paired && (paired.low > 0 || paired.high < 0);
  return [
    `${score(row.map_low)}–${score(row.map_high)}`,
    row.map < best.map && box("small", clear ? "clearly behind" : "not clearly behind"),
  ];
}

export function scoresSection() {
  const [{ queries, distinct_queries }] = shownScores;
  const copies = queries - distinct_queries;
  const hasIntervals = shownScores[0].map_low != null;
  const k = report.settings.mutual_k;
  const named = (row) => [
    row.method,
    box("small", methodNamed(row.method).description),
    row.shingle != null && box("small", settingWords(row)),
  ];
  const columns = [
    ["Method", named, "word"],
    meterColumn("MAP", "map"),
    hasIntervals && ["95% interval", intervalOf, "number"],
    copies > 0 && scoreColumn("MAP, no copies", "distinct_map"),
    scoreColumn("Right first", "top1"),
    scoreColumn("Precision", "precision"),
    scoreColumn("Recall", "recall"),
  ];
  const nearest = k > 1 ? `among each other’s ${k} nearest` : "each other’s nearest";
  return section(
    "Scores against the labelled works",
    note(
      `Each of the ${counted(queries, "piece")} with a labelled version searched the collection.`,
    ),
    wideTable("scores", columns, shownScores),
    glossary(
      [
        "MAP",
        "Mean average precision. It is 1 when a piece’s versions always come before all else.",
      ],
      copies > 0 && [
        "MAP, no copies",
        `The same without the ${counted(copies, "piece")} whose version is an exact copy.`,
      ],
      hasIntervals && [
        "95% interval",
        "Where MAP falls when the works are drawn again at random. A method is “clearly behind” " +
          "if the same interval for its gap to the best method leaves out zero.",
      ],
      ["Right first", "The share of searching pieces whose nearest neighbour is a version."],
      [
        "Precision",
        `The share of matches that are right. A match is two pieces that are ${nearest}.`,
      ],
      ["Recall", recallWords()],
      shownScores.some((row) => row.precision == null) && ["none", "There was no match to judge."],
    ),
  );
}

function causeOf(miss, method) {
  const version = pieces[miss.version];
  const needsRepeats = shownScores.find((row) => row.method === method).shingle != null;
  const empty = (piece) =>
    needsRepeats && piece.repeats === 0 ? "no repeats at this setting" : "nothing to compare";
  if (miss.found == null) return `It has ${empty(pieces[miss.piece])}.`;
  if (!report.nearest[method][miss.version].length) return `Its version has ${empty(version)}.`;
  const [piece, found] = [pieces[miss.piece], pieces[miss.found]];
  let stranger = found.work ? "Another work" : "An unlabelled piece";
  if (contains(piece, found)) stranger = "An excerpt of it";
  if (contains(found, piece)) stranger = "A piece that contains it";
  const first = distance(miss.foundDistance);
  if (miss.rank === 1) return `${stranger} ties with its version, at ${first}.`;
  const own = miss.rank
    ? `ranks ${miss.rank}, at ${distance(miss.distance)}`
    : `is beyond its ${miss.listed} nearest`;
  const ratio = version.grid === piece.grid ? version.steps / piece.steps : 1;
  const unequal =
    Math.abs(Math.log(ratio)) > Math.log(1.2) &&
    ` The version is ${whole(Math.round(100 * Math.abs(ratio - 1)))}% ${ratio > 1 ? "longer" : "shorter"}.`;
  return `${stranger} is nearer, at ${first}. Its version ${own}.${unequal || ""}`;
}

function missesOf(method) {
  const misses = report.misses[method];
  const link = (miss, key) => miss[key] != null && pairLink(pieces[miss.piece], pieces[miss[key]]);
  const columns = [
    ["Piece", (miss) => pieceLink(pieces[miss.piece])],
    ["Came first", (miss) => link(miss, "found") || box("span.note", "nothing")],
    ["Its version", (miss) => link(miss, "version")],
    ["Cause", (miss) => causeOf(miss, method), "cause"],
  ];
  if (!misses.length) return box("p", `Method ${method} missed none.`);
  return wideTable(`misses.${method}`, columns, misses, 8);
}

export function missesSection() {
  const count = (method) => report.misses[method].length;
  const label = (method) => `${method} (${whole(count(method))})`;
  return section(
    "Misses",
    note(
      "Pieces whose nearest neighbour is not one of their versions. Open that neighbour or the version to compare it with the piece.",
    ),
    chooser("misses", methodNames, missesOf, { first: methodNames.find(count), label }),
  );
}
