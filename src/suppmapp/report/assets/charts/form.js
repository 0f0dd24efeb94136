// A piece's form: as a strip in lists, and as lanes on its time axis, which play when clicked.

import { box, filled, html, show, svg } from "base/dom.js";
import { dotted } from "base/words.js";
import {
  MARGINS,
  axisMark,
  chart,
  heatMap,
  ownMark,
  pointerAt,
  stepsAlong,
  withAttributes,
  withReadout,
} from "charts/chart.js";
import { cellOf, detailsAtHand, detailsOf, mainSections } from "model/details.js";
import { report } from "model/report.js";
import { hear, playhead } from "sound/player.js";
import * as Plot from "vendor/libraries.js";

export const LEVELS = { top: "Parts", coarse: "Sections", fine: "Phrases" };
const [HEADING, LANE_GAP, LETTER_WIDTH] = [19, 4, 6.8];

// Of the levels with this prefix, leaves out one that divides nothing or only repeats the main one.
function tellingLevels(levels, prefix) {
  const [top, main, fine] = Object.keys(LEVELS).map((name) => {
    const level = levels.find((one) => one.name === prefix + name);
    return level && { ...level, title: LEVELS[name] };
  });
  const adds = ({ edges, functions }) =>
    (edges.length > 2 && `${edges}` !== `${main?.edges}`) ||
    (functions.some(Boolean) && `${functions}` !== `${main?.functions}`);
  return [top, main, fine].filter((level) => level && (level === main || adds(level)));
}

// The levels that were found, and then those that were labelled.
export function shownLevels({ levels }) {
  const labelled = tellingLevels(levels, "true ");
  for (const level of labelled) {
    level.title = labelled.length > 1 ? `${level.title} as labelled` : "As labelled";
  }
  return [...tellingLevels(levels, ""), ...labelled];
}

// A true label, such as "Verse 2", may say its function itself.
export const sectionName = ({ label, role }) =>
  label.toLowerCase().includes(role) ? label : `${label} ${role}`;

export function formStrip(piece, longest = piece.steps) {
  if (!report.hasForm || !piece.steps) return null;
  const strip = html("div.strip", { style: `width:${(100 * piece.steps) / longest}%` });
  const block = ({ label, start, end, colour }) =>
    html("span", { style: `flex-grow:${end - start};background:${colour}` }, box("span", label));
  const fill = (details) => show(strip, mainSections(details)?.map(block));
  const details = detailsAtHand(piece); // printing does not wait
  if (details) fill(details);
  else detailsOf(piece).then(fill, (error) => strip.replaceWith(box("small", error.message)));
  return strip;
}

// The marks of one lane of sections, from `y1` to `y2`. Each shows as much of its name as fits.
export function sectionMarks(piece, sections, y1, y2, width, pair = null) {
  const { position, domain, span } = piece.clock;
  const [x1, x2] = [({ start }) => position(start), ({ end }) => position(end)];
  const room = (one) => (width * (x2(one) - x1(one))) / (domain[1] - domain[0]) - 3;
  function text(one) {
    const letters = Math.floor(room(one) / LETTER_WIDTH);
    const names = [dotted(sectionName(one), one.key), sectionName(one), one.label];
    const cut = letters > 3 ? `${one.label.slice(0, letters - 1)}…` : null;
    return names.find((name) => name.length <= letters) ?? cut;
  }
  const render = withAttributes(sections, (one) => ({
    class: "section",
    fill: one.colour,
    "stroke-width": Math.min(1, (room(one) + 3) / 4),
    "data-says": dotted(one.label && `${sectionName(one)}: ${span(one.start, one.end)}`, one.key),
    onclick: () => hear(piece, one.start, one.end, pair),
  }));
  const middle = { x: (one) => (x1(one) + x2(one)) / 2, y: () => (y1 + y2) / 2 };
  return [
    Plot.rect(sections, { x1, x2, y1: () => y1, y2: () => y2, render }),
    Plot.text(sections, { ...middle, text, fontSize: 12, className: "letters" }),
  ];
}

// A chart of a piece's time whose vertical unit is the pixel. `marks` lie from 0 to `height`.
export function onTimeAxis(piece, { width, height, marks, margins = MARGINS, anchor = "bottom" }) {
  const { clock } = piece;
  const follower = ({ x }, area) =>
    playhead(piece, (step) => x(clock.position(step)), area.y, area.y + height);
  const inner = width - margins.marginLeft - margins.marginRight;
  return Plot.plot({
    ...margins,
    width,
    height: height + margins.marginTop + margins.marginBottom,
    x: { type: "linear", domain: clock.domain },
    y: { type: "linear", domain: [height, 0], axis: null },
    marks: [marks, axisMark("x", clock, inner, { anchor }), ownMark(follower)],
  });
}

// Plays from the moment that is clicked, and names the one that is pointed at.
function scrubber(piece, y1, y2) {
  return ownMark(({ x, y }, area) => {
    const stepAt = (event) => piece.clock.position.invert(x.invert(pointerAt(event).x));
    return svg("rect", {
      ...{ ...area, y: y(y1), height: y2 - y1, class: "scrubber" },
      onpointermove: (event) => (event.target.dataset.says = piece.clock.moment(stepAt(event))),
      onclick: (event) => hear(piece, stepAt(event)),
    });
  });
}

function boundaryLanes(piece) {
  const { position, span } = piece.clock;
  const drawnAlready = piece.levels.map(({ edges }) => `${edges.slice(1, -1)}`);
  const found = Object.entries(piece.boundaries).filter(
    ([, at]) => !drawnAlready.includes(`${at}`),
  );
  const lanes = found.map(([method, steps]) => ({
    title: `Boundaries by ${method}`,
    height: 14,
    marks: (y1, y2) => [
      Plot.ruleX(
        steps.map((step) => position(step)),
        { y1, y2, className: "stroke", strokeWidth: 2 },
      ),
      scrubber(piece, y1, y2),
    ],
  }));
  const render = withAttributes(piece.novel, ([start, end]) => ({
    class: "faint playable",
    "data-says": `Unrepeated: ${span(start, end)}`,
    onclick: () => hear(piece, start, end),
  }));
  const [x1, x2] = [0, 1].map((end) => (stretch) => position(stretch[end]));
  const marks = (y1, y2) => Plot.rect(piece.novel, { x1, x2, y1: () => y1, y2: () => y2, render });
  return [...lanes, piece.novel.length > 0 && { title: "Novel stretches", height: 14, marks }];
}

function chromaLane(piece, width) {
  const { chroma } = piece.pictures;
  const columns = stepsAlong(piece.clock, Math.ceil(width)).map((at) =>
    Math.floor(at / chroma.span),
  );
  // Six pixels for each pitch class keep the rows apart when the browser scales the image.
  const value = (at, row) => cellOf(chroma, Math.floor(row / 6), columns[at]);
  const names = Object.entries({ C: 0, E: 4, G: 7, B: 11 });
  const marks = (y1, y2) => [
    ownMark(({ y }, area) => heatMap({ ...area, y: y(y1), height: 72 }, columns.length, 72, value)),
    Plot.text(names, {
      ...{ text: ([name]) => name, y: ([, pitch]) => y2 - 3 - 6 * pitch },
      ...{ frameAnchor: "left", textAnchor: "end", dx: -6 },
    }),
    scrubber(piece, y1, y2),
  ];
  return { title: "Pitch classes", height: 72, marks };
}

export function timeline(piece) {
  const drawn = chart((width) => {
    const inner = width - MARGINS.marginLeft - MARGINS.marginRight;
    const levelLane = ({ title, sections }) => ({
      title,
      height: 26,
      marks: (y1, y2) => sectionMarks(piece, sections, y1, y2, inner),
    });
    const lanes = [
      ...shownLevels(piece).map(levelLane),
      ...boundaryLanes(piece),
      piece.pictures.chroma && chromaLane(piece, inner),
    ].filter(Boolean);
    let height = 0;
    const marks = lanes.map((lane) => {
      const top = height + HEADING;
      height = top + lane.height + LANE_GAP;
      const heading = Plot.text([lane.title], { y: () => top - 9, frameAnchor: "left" });
      return [heading, lane.marks(top, top + lane.height)];
    });
    const lanesPlot = onTimeAxis(piece, { width, height: Math.max(height, 1), marks });
    return filled(lanesPlot, { role: "img", "aria-label": "Form" });
  });
  return withReadout(drawn, "Click a section, or a moment of the pitch classes, to hear it.");
}
