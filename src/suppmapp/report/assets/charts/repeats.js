// How one piece repeats itself, from its matches to its MaPP. Each takes the result of `detailsOf`.

import { filled, svg } from "base/dom.js";
import { counted, whole } from "base/words.js";
import {
  MARGINS,
  axisMark,
  chart,
  framed,
  heatMap,
  ownMark,
  rampLegend,
  stepsAlong,
  withAttributes,
  withReadout,
} from "charts/chart.js";
import { onTimeAxis } from "charts/form.js";
import { cellOf } from "model/details.js";
import { hear } from "sound/player.js";
import * as Plot from "vendor/libraries.js";

export const CAPTIONS = {
  sdm: ["Self-dissimilarity (SDM)", "Each line joins two passages that sound alike."],
  hierarchy: [
    "Aligned hierarchy",
    "Blocks in one row repeat each other, and the row’s number is their length. The pale end is the rest of a block’s last shingle.",
  ],
  snl: ["SNL diagram", "A point for each repeat: when it starts, and how long it is."],
  mapp: ["MaPP", "The diagram blurred and weighted, so that two pieces can be compared."],
};
const LENGTH = "length (shingles)";
const BENDS = 12; // in a performance, a line of the SDM bends with the tempo

export const lengthAxis = (longest) => ({ title: LENGTH, domain: [0, longest] });
export const shareAxis = (domain) => ({ title: "normalised time", domain });

// A match of n shingles lasts n + shingle - 1 steps. The last shingle's steps are drawn paler.
export function sdmPlot({ pictures: { sdm, shingle, steps }, clock }) {
  const [starts, lags, lengths] = sdm.runs.map((values) => values.map((one) => one * sdm.cell));
  function lines(scales, area) {
    const [x, y] = [scales.x, scales.y].map(
      (scale) => (step) => scale(clock.position(step)).toFixed(1),
    );
    function line(across, up, length) {
      const parts = Math.ceil((BENDS * length) / steps) || 1;
      const offsets = Plot.range(parts + 1).map((part) => (length * part) / parts);
      return `M${offsets.map((offset) => [x(across + offset), y(up + offset)]).join("L")}`;
    }
    const matches = (tail) =>
      starts.map((start, at) => {
        const other = Math.min(start + lags[at], steps);
        const length = Math.min(lengths[at] + tail, steps - other);
        return line(start, other, length) + line(other, start, length);
      });
    const thickness = Math.max(0.7, Math.min(2, area.width / 130, 45 / Math.sqrt(starts.length)));
    const style = { class: "stroke", "stroke-width": thickness };
    return [
      svg("path", { class: "rule", d: line(0, 0, steps) }),
      svg("path", { ...style, d: matches(shingle - 1).join(""), opacity: 0.3 }),
      svg("path", { ...style, d: matches(0).join("") }),
    ];
  }
  return framed({ name: CAPTIONS.sdm[0], across: clock, up: clock, marks: ownMark(lines) });
}

export function hierarchyPlot(piece, pair = null) {
  const { hierarchy, shingle } = piece.pictures;
  const { position, span } = piece.clock;
  const rows = [...hierarchy.rows].reverse();
  const repeats = rows.flatMap(([length, count, starts], row) =>
    starts.map((start) => ({ row, count, start, length, end: start + length + shingle - 1 })),
  );
  const playable = withAttributes(repeats, ({ start, end, count }) => ({
    class: "faint playable",
    "data-says": `${span(start, end)}, one of ${count} in this row`,
    onclick: () => hear(piece, start, end, pair),
  }));
  // An outline parts blocks that touch, and is thin enough to leave narrow ones visible.
  const outlined = withAttributes(repeats, ({ start, length }, { x }) => ({
    "stroke-width": Math.min(1.5, (x(position(start + length)) - x(position(start))) / 8),
  }));
  const drawn = chart((width) => {
    const pitch = Math.max(6, Math.min(18, Math.floor(Math.min(width, 300) / rows.length)));
    const height = pitch * rows.length;
    const blocks = (end, options) =>
      Plot.rect(repeats, {
        x1: ({ start }) => position(start),
        x2: (repeat) => position(end(repeat)),
        y1: ({ row }) => row * pitch + 1,
        y2: ({ row }) => (row + 1) * pitch - 1,
        ...options,
      });
    const named = rows.map(([length], row) => [(row + 0.5) * pitch, whole(length)]);
    const lengths = {
      title: width > 220 && height > 36 ? (height > 100 ? LENGTH : "length") : null,
      domain: [0, height],
      ticks: () => named.filter((_, row) => row % Math.ceil(14 / pitch) === 0),
    };
    const marks = [
      blocks(({ end }) => end, { render: playable }),
      blocks(({ start, length }) => start + length, { className: "mark", render: outlined }),
      axisMark("y", lengths, height, { tickSize: 0 }),
    ];
    const margins = { ...MARGINS, marginLeft: width > 220 ? MARGINS.marginLeft : 32 };
    const rowsPlot = onTimeAxis(piece, { width, height, marks, margins });
    return filled(rowsPlot, { role: "img", "aria-label": CAPTIONS.hierarchy[0] });
  });
  const shown =
    rows.length < hierarchy.total &&
    `${counted(rows.length, "main row")} of ${whole(hierarchy.total)}. `;
  return withReadout(drawn, [shown, "Click a block to hear it."]);
}

// The diagram's own time from `low` to `high`, as the piece's if it is in proportion to the steps.
function diagramAxis({ pictures: { stepsPerUnit }, clock }, ...bounds) {
  if (!stepsPerUnit) return { ...shareAxis(bounds), position: Plot.scaleLinear() };
  const position = (time) => clock.position(time * stepsPerUnit);
  position.invert = (place) => clock.position.invert(place) / stepsPerUnit;
  return { ...clock, position, domain: bounds.map(position) };
}

export const longestRepeat = (piece) => Plot.max(piece.pictures.snl.lengths) ?? 0;

export function snlPlot(piece, longest = longestRepeat(piece)) {
  const { alpha, times, lengths } = piece.pictures.snl;
  const across = diagramAxis(piece, 0, alpha);
  const marks = Plot.dot(times, {
    x: (time) => across.position((alpha * time) / 1000),
    y: lengths,
    r: Math.max(1, Math.min(3, 35 / Math.sqrt(times.length))),
    fill: "var(--blue)",
  });
  const up = lengthAxis(Math.max(10, 1.06 * longest));
  return framed({ name: CAPTIONS.snl[0], across, up, marks });
}

export function mappPlot(piece, peak = piece.pictures.mapp.peak) {
  const { mapp } = piece.pictures;
  const across = diagramAxis(piece, ...mapp.times);
  const columnAt = Plot.scaleLinear(mapp.times, [0, mapp.columns]);
  const columns = stepsAlong(across, mapp.columns).map((time) => Math.floor(columnAt(time)));
  const value = (at, row) => (cellOf(mapp, row, columns[at]) * mapp.peak) / (peak || 1);
  const marks = ownMark((_, area) => heatMap(area, mapp.columns, mapp.rows, value));
  return [
    framed({ name: CAPTIONS.mapp[0], across, up: lengthAxis(mapp.longest), marks }),
    peak > 0 && rampLegend("0", peak.toPrecision(2)),
  ];
}
