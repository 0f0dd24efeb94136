// The summary of the collection, which is read at once.

import { route } from "base/address.js";
import { html } from "base/dom.js";
import { group } from "vendor/libraries.js";

export const report = JSON.parse(document.getElementById("summary").textContent);
export const { pieces } = report;
export const methods = report.methods.filter((method) => method.ranks);

// A title that several pieces share cannot name one of them.
const byTitle = group(pieces, (piece) => piece.title);
pieces.forEach((piece, place) => {
  piece.place = place;
  piece.name = piece.title && byTitle.get(piece.title).length === 1 ? piece.title : piece.piece;
});

const byId = new Map(pieces.map((piece) => [piece.piece, piece]));

export function pieceNamed(id) {
  if (!id) throw new Error("The address lacks the id of a piece.");
  if (!byId.has(id)) throw new Error(`This report has no piece “${id}”.`);
  return byId.get(id);
}

export const readable = pieces.filter((piece) => piece.steps != null);
export const byWork = group(
  readable.filter((piece) => piece.work),
  (piece) => piece.work,
);

// True or false by the `work` column, and null unless it names the work of both.
export const sameWork = (a, b) => (a.work && b.work ? a.work === b.work : null);

export const methodNames = methods.map((method) => method.name);
export const methodNamed = (name) => methods.find((method) => method.name === name);

// The method that says whether two pieces are versions. The others only rank.
export const judge = methods.find((method) => method.limit != null);

const groupOf = new Map(report.groups.flatMap((places) => places.map((one) => [one, places])));
export const inOneGroup = (a, b) => groupOf.get(a.place)?.includes(b.place) ?? false;

// Excerpts and medleys: each `whole` contains its `part`, from step `start` to `end`.
export const contained = report.contained.map((row) => ({
  ...row,
  whole: pieces[row.piece],
  part: pieces[row.neighbour],
}));
const partsOf = group(contained, (row) => row.piece);
export const contains = (whole, part) =>
  partsOf.get(whole.place)?.some((row) => row.neighbour === part.place) ?? false;

const [shingle, threshold] = report.setting;
export const shownSetting = { shingle, threshold };
export const settingWords = (run = shownSetting) =>
  `shingle ${run.shingle}, threshold ${run.threshold}`;
export const isShown = (run) =>
  run.shingle == null || (run.shingle === shingle && Math.abs(run.threshold - threshold) < 1e-7);

export const bestGenreModel = report.genre.models
  .filter((model) => model.representation !== "baseline")
  .sort((a, b) => b.balanced_accuracy - a.balanced_accuracy)[0];

export const pieceLink = (piece, text = piece.name) =>
  html("a", { href: route(["piece", piece.piece]) }, text);
export const pairRoute = (a, b) => route(["pair", a.piece, b.piece]);
export const pairLink = (a, b, text = b.name) => html("a", { href: pairRoute(a, b) }, text);
