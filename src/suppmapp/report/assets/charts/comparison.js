// Where two pieces agree and differ.

import { figure } from "base/dom.js";
import { counted } from "base/words.js";
import { framed, heatMap, ownMark, rampLegend, stepsAlong } from "charts/chart.js";
import { lengthAxis, shareAxis } from "charts/repeats.js";
import { cellOf } from "model/details.js";
import { compareHarmony } from "model/harmony.js";

const PIXELS = 380;

export function harmonyFigure(a, b, alignment) {
  if (!a.pictures.chroma || !b.pictures.chroma) return null;
  const { alike, shift } = compareHarmony(a, b, alignment?.transposition);
  const [columns, rows] = [a, b].map(({ clock }) => stepsAlong(clock, PIXELS));
  const value = (column, row) => alike(columns[column], rows[row]);
  const marks = ownMark((_, area) => heatMap(area, PIXELS, PIXELS, value));
  const [across, up] = [a, b].map(({ clock }, side) => ({
    ...clock,
    title: `${side + 1}: ${clock.title}`,
  }));
  const moved = shift ? `, with the second moved by ${counted(Math.abs(shift), "semitone")}` : "";
  const meaning = alignment
    ? "Long diagonals are the music that both have."
    : "Unrelated pieces share chords too, so diagonals here do not make them versions.";
  return figure(
    "Harmony",
    `Colour is where the two sound alike${moved}. ${meaning}`,
    framed({ name: "Harmony", across, up, marks }),
    rampLegend("unlike", "alike"),
  );
}

export function mappDifference(a, b) {
  const name = "Difference of MaPPs";
  const [x, y] = [a.pictures.mapp, b.pictures.mapp];
  const peak = Math.max(x.peak, y.peak);
  if (!peak) return figure(name, "Both MaPPs are empty, which is no evidence of a match.");
  const value = (column, row) =>
    (cellOf(y, row, column) * y.peak - cellOf(x, row, column) * x.peak) / peak;
  const marks = ownMark((_, area) => heatMap(area, x.columns, x.rows, value));
  return figure(
    name,
    "Colour is where one piece has repeats that the other lacks, at that time and of that length.",
    framed({ name, across: shareAxis(x.times), up: lengthAxis(x.longest), marks }),
    rampLegend("more in the first", "more in the second", true),
  );
}
