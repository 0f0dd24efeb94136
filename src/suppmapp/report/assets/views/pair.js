// Two pieces side by side: the verdict, its reasons, and the passages that correspond.

import { table } from "base/controls.js";
import { box, figure, html, note, section, swatch } from "base/dom.js";
import { counted, distance, listed, whole } from "base/words.js";
import { bands } from "charts/bands.js";
import { harmonyFigure, mappDifference } from "charts/comparison.js";
import { sectionName } from "charts/form.js";
import {
  CAPTIONS,
  hierarchyPlot,
  longestRepeat,
  mappPlot,
  sdmPlot,
  snlPlot,
} from "charts/repeats.js";
import { alignmentOf, bySection, inProportion } from "model/correspondence.js";
import { detailsOf, mainSections, rankingOf } from "model/details.js";
import {
  contains,
  inOneGroup,
  judge,
  methodNames,
  pieceLink,
  pieceNamed,
  sameWork,
} from "model/report.js";
import { hear, hearButton } from "sound/player.js";
import { NO_REPEATS, factsOf, shingleWords } from "views/piece.js";

const ONLY_CHORDS = " Only chords were compared, and different tunes can share their chords.";

const sideSign = (side) => box("span.side", String(side + 1));
const placing = (from, to, method) =>
  rankingOf(from, method).find((row) => row.other.place === to.place);
const apartBy = (a, b, method) => (placing(a, b, method) ?? placing(b, a, method))?.distance;

export async function pairView(first, second) {
  if (!first || !second) throw new Error("A pair’s address needs two pieces: #/pair/first/second.");
  const both = await Promise.all([first, second].map((id) => detailsOf(pieceNamed(id))));
  const [a, b] = both;
  const unusable = both.find((piece) => !piece.pictures);
  if (unusable) throw new Error(`${unusable.name} could not be used: ${unusable.problem}`);
  const alignment = alignmentOf(a, b);
  const passages = alignment?.passages.length ? alignment.passages : null;
  const pair = { both, aligned: Boolean(passages), passages: passages ?? [inProportion(a, b)] };
  const [answer, reason] = verdict(a, b, alignment);
  const introduce = (piece, side) =>
    box(
      "div",
      box(
        "p",
        sideSign(side),
        pieceLink(piece, piece.title || piece.piece),
        box("small", factsOf(piece)),
      ),
    );
  return [
    html("h1", { "data-title": `${a.name} and ${b.name}` }, answer),
    box("p.reason", reason, alignment?.basis === "chords" && ONLY_CHORDS, labelWords(a, b)),
    box("div.wide.named", both.map(introduce)),
    passagesSection(pair, alignment),
    section("By each method", ranksTable(a, b)),
    section(
      "Where they agree and differ",
      box("div.wide", harmonyFigure(a, b, alignment), mappDifference(a, b)),
    ),
    sideBySide(pair),
  ];
}

// The heading, and the sentence that says why.
function verdict(a, b, alignment) {
  if (a.place === b.place) return ["A piece and itself", ""];
  if (!judge) return ["Two pieces", "The chosen methods rank neighbours, but give no verdict."];
  const apart = alignment?.distance ?? apartBy(a, b, judge.name);
  const found =
    apart == null
      ? `Method ${judge.name} has neither among the other’s nearest`
      : `Method ${judge.name} puts them at a distance of ${distance(apart)}`;
  const near = apart != null && apart <= judge.limit;
  const limit = `, and calls pieces versions ${near ? "" : "only "}up to ${judge.limit}`;
  const measured = `${found}${apart == null ? "" : limit}.`;
  if (alignment?.contains) {
    const [outer, inner] = contains(a, b) ? ["first", "second"] : ["second", "first"];
    const part = `Method ${judge.name} finds the ${inner} within the ${outer}, which has other music too. That does not make them versions.`;
    return [`The ${outer} contains the ${inner}`, part];
  }
  if (alignment || (near && inOneGroup(a, b))) return ["Found as versions", measured];
  if (inOneGroup(a, b)) {
    const chain = " They are in one group because other versions link them.";
    return ["In one group, through other versions", measured + chain];
  }
  if (near)
    return ["Alike, but not joined as versions", `${found}, but they share only a passage.`];
  const isFirst = (from, to, method) => placing(from, to, method)?.rank === 1;
  const mutual = methodNames.filter((method) => isFirst(a, b, method) && isFirst(b, a, method));
  const anyway =
    ` By ${listed(mutual)} each is still the other’s nearest. ` +
    "That only says that nothing in this collection is nearer.";
  return ["Not found to be versions", measured + (mutual.length ? anyway : "")];
}

function labelWords(a, b) {
  const same = a.place === b.place ? null : sameWork(a, b);
  return same != null && ` They are labelled as ${same ? "one work" : "different works"}.`;
}

function transpositionWords(semitones) {
  if (!semitones) return "Both are in the same key.";
  const size = counted(Math.abs(semitones), "semitone");
  return `The second is ${size} ${semitones > 0 ? "above" : "below"} the first.`;
}

function passagesSection(pair, alignment) {
  const [a] = pair.both;
  const listen = (piece, side) =>
    html(
      "button.hear",
      { onclick: () => hear(piece, 0, undefined, pair) },
      `Listen to ${side + 1}`,
    );
  const buttons = box("nav.actions", pair.both.map(listen));
  const letters =
    mainSections(a) &&
    "Each piece has its own letters, so one letter need not be the same music in both.";
  if (!pair.aligned) return section("Form", note(letters), buttons, bands(pair, []));
  const stretches = bySection(pair.passages, a);
  const place = (side) => [
    sideSign(side),
    ({ spans, passage }) => hearButton(pair.both[side], spans[side], { ...pair, passage }),
  ];
  const named = ({ section }) => [swatch(section.colour), sectionName(section)];
  const columns = [mainSections(a) && ["Section of the first", named], place(0), place(1)];
  return section(
    "Passages that correspond",
    note(
      transpositionWords(alignment.transposition),
      mainSections(a) && [" A band has the colour of its section in the first. ", letters],
    ),
    buttons,
    bands(pair, stretches),
    box("div.narrow.spaced", table("passages", columns, stretches, 12)),
  );
}

function ranksTable(a, b) {
  function rank(from, to, method) {
    const { length } = rankingOf(from, method);
    const found = placing(from, to, method);
    if (found) return whole(found.rank);
    const comparable = length && rankingOf(to, method).length;
    return box("span.note", comparable ? `beyond its ${length} nearest` : "nothing to compare");
  }
  function apart(method) {
    const found = apartBy(a, b, method);
    return found == null ? box("span.note", "not listed") : distance(found);
  }
  const columns = [
    ["Method", (method) => method, "word"],
    ["Distance", apart, "number"],
    [["Rank for ", sideSign(0)], (method) => rank(a, b, method), "number wraps"],
    [["Rank for ", sideSign(1)], (method) => rank(b, a, method), "number wraps"],
  ];
  return [
    note(
      "A rank is the other piece’s place among this one’s neighbours, where 1 is the nearest. ",
      "Each method has its own scale of distance.",
    ),
    box("div.narrow", table("methods", columns, methodNames)),
  ];
}

function sideBySide(pair) {
  const { both } = pair;
  const repeats = (piece) => piece.pictures.hierarchy.total > 0;
  if (!both.some(repeats))
    return section("Side by side", note(shingleWords(...both)), box("p", NO_REPEATS));
  const longest = Math.max(...both.map(longestRepeat));
  const peak = Math.max(...both.map((piece) => piece.pictures.mapp.peak));
  const halves = (draw) => both.map((piece, side) => box("div", draw(piece, side)));
  function compared(kind, draw) {
    const drawn = halves((piece) => (repeats(piece) ? draw(piece) : box("small", NO_REPEATS)));
    return box("div.compared", figure(...CAPTIONS[kind], box("div.halves", drawn)));
  }
  return section(
    "Side by side",
    note(shingleWords(...both)),
    box(
      "div.halves.sides",
      halves((piece, side) => [sideSign(side), piece.name]),
    ),
    compared("sdm", (piece) => sdmPlot(piece)),
    compared("hierarchy", (piece) => hierarchyPlot(piece, pair)),
    compared("snl", (piece) => snlPlot(piece, longest)),
    compared("mapp", (piece) => mappPlot(piece, peak)),
  );
}
