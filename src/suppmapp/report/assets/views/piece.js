// The page of one piece.

import { route } from "base/address.js";
import { folded, table } from "base/controls.js";
import { box, figure, html, note, section, swatch } from "base/dom.js";
import { counted, distance, distinct, dotted, whole } from "base/words.js";
import { sectionName, shownLevels, timeline } from "charts/form.js";
import { CAPTIONS, hierarchyPlot, mappPlot, sdmPlot, snlPlot } from "charts/repeats.js";
import { detailsOf, rankingOf } from "model/details.js";
import {
  bestGenreModel,
  contains,
  inOneGroup,
  judge,
  methods,
  pairLink,
  pieceLink,
  pieceNamed,
  pieces,
  report,
  sameWork,
  shownSetting,
} from "model/report.js";
import { hear, hearButton } from "sound/player.js";
import { containedSection } from "views/contained.js";
import { group } from "vendor/libraries.js";

const STEPS = { notated: "beat", given: "beat", estimated: "estimated beat", frames: "frame" };

export const lengthOf = (piece) => counted(piece.steps, STEPS[piece.grid]);

export function factsOf(piece) {
  const guess = report.genre.genres[bestGenreModel?.predicted[piece.place]];
  return dotted(
    piece.title && piece.piece,
    piece.work && `work ${piece.work}`,
    piece.genre,
    guess && guess !== piece.genre && `classified as ${guess}`,
    piece.clock?.length,
    piece.steps != null && lengthOf(piece),
    piece.repeats != null && counted(piece.repeats, "repeat"),
  );
}

export async function pieceView(id) {
  const piece = await detailsOf(pieceNamed(id));
  const [before, after] = [pieces[piece.place - 1], pieces[piece.place + 1]];
  return [
    box("h1", piece.title || piece.piece),
    note(factsOf(piece)),
    piece.problem && box("p.wrong", `✗ ${piece.problem}`),
    piece.remarks && box("p", `Assumed in reading the file: ${piece.remarks}`),
    box(
      "nav.actions",
      piece.pictures && [
        html("button.hear", { onclick: () => hear(piece, 0) }, "Listen"),
        html("a", { href: route(["choose", id]) }, "Compare with…"),
        html("a", { href: route(["network"], { piece: id }) }, "In the network"),
      ],
      before && pieceLink(before, "← Previous"),
      after && pieceLink(after, "Next →"),
    ),
    piece.pictures && [
      section("Form", formWords(piece), timeline(piece), sectionTables(piece)),
      containedSection(piece),
      repeatsSection(piece),
      methods.length > 0 && neighboursSection(piece),
    ],
  ];
}

function formWords(piece) {
  return note(
    piece.levels.length > 0 &&
      "Within a lane, the same letter is the same music, and A′ is a varied A. ",
    piece.levels.some(({ name }) => name.startsWith("true")) &&
      "“As labelled” comes from the file or its annotation. ",
    piece.novel.length > 0 && "A novel stretch has no repeat by method mapp. ",
    piece.clock.recurs && "Bar numbers recur where a repeat is played.",
  );
}

// A row for each kind of section, with every place at which it is heard.
function sectionTables(piece) {
  function levelTable({ title, sections }) {
    const kinds = [...group(sections, (one) => dotted(sectionName(one), one.key)).values()];
    const columns = [
      [title, ([one]) => [swatch(one.colour), sectionName(one)]],
      sections.some((one) => one.key) && ["Key", ([one]) => one.key, "unbroken"],
      ["Where", (all) => all.map(({ start, end }) => hearButton(piece, [start, end])), "places"],
    ];
    return box("div.spaced", table(title, columns, kinds));
  }
  const levels = shownLevels(piece);
  return levels.length > 0 && folded("table", "Sections as a table", levels.map(levelTable));
}

export const NO_REPEATS = "No repeats were found at this shingle and threshold.";

export function shingleWords(...both) {
  const { shingle, threshold } = shownSetting;
  const sizes = distinct(both.map((piece) => counted(shingle, STEPS[piece.grid])));
  return `A shingle is a window of ${sizes.join(" or ")}. Two match if their distance is at most ${threshold}.`;
}

function repeatsSection(piece) {
  if (!piece.pictures.hierarchy.total)
    return section("Repeats", note(shingleWords(piece)), box("p", NO_REPEATS));
  return section(
    "Repeats",
    note(shingleWords(piece)),
    figure(...CAPTIONS.hierarchy, hierarchyPlot(piece)),
    box(
      "div.grid.spaced",
      figure(...CAPTIONS.sdm, sdmPlot(piece)),
      figure(...CAPTIONS.snl, snlPlot(piece)),
      figure(...CAPTIONS.mapp, mappPlot(piece)),
    ),
  );
}

function neighboursSection(piece) {
  return section(
    "Nearest neighbours",
    note(
      "Open one to see and hear the two side by side. ",
      judge && `Only those marked “version” were confirmed by ${judge.name}. `,
      piece.work && "✓ marks the same labelled work.",
    ),
    box(
      "div.grid",
      methods.map((method) => neighbourList(piece, method)),
    ),
  );
}

function neighbourList(piece, { name, description }) {
  const ranking = rankingOf(piece, name);
  const tag = (words) => [" ", box("span.tag", words)];
  const named = ({ other }) => [
    pairLink(piece, other),
    sameWork(piece, other) && "\u00a0✓",
    inOneGroup(piece, other) && tag("version"),
    contains(piece, other) && tag("within this"),
    contains(other, piece) && tag("contains this"),
  ];
  const columns = [
    ["Rank", ({ rank }) => whole(rank), "word"],
    ["Piece", named],
    ["Distance", (row) => distance(row.distance), "number"],
  ];
  const list = ranking.length
    ? table(`near.${name}`, columns, ranking, 5)
    : note("None: this method found nothing to compare.");
  return box("div.neighbours", box("h3", name), box("small", description), list);
}
