// How alike two pieces' pitch classes are, step by step. It illustrates a pair; no method uses it.

import { cellOf } from "model/details.js";
import { greatest, range, sum } from "vendor/libraries.js";

const MEMORY = 0.85; // the share of a path's score that reaches its next cell
const BEND = 0.93; // and the share of that which survives a change of tempo

// Returns `alike(step of a, step of b)`, from 0 to 1, with b moved down by `shift` semitones.
export function compareHarmony(a, b, transposition) {
  const chromas = [a.pictures.chroma, b.pictures.chroma];
  const span = Math.max(...chromas.map((chroma) => chroma.span));
  const [first, second] = chromas.map((chroma) => columnsOf(chroma, span));
  const shift = transposition ?? likeliestShift(first, second);
  const values = correlations(first, second, shift);
  const forwards = alongPaths(values, first.length);
  const backwards = alongPaths(values.reverse(), first.length).reverse();
  function alike(stepA, stepB) {
    const at = Math.floor(stepB / span) * first.length + Math.floor(stepA / span);
    return Math.max(0, (forwards[at] + backwards[at]) / (2 * MEMORY)) ** 4;
  }
  return { alike, shift };
}

// Columns of `span` steps, centred and of unit length, so that dot products are correlations.
function columnsOf(chroma, span) {
  const merged = span / chroma.span;
  return range(0, chroma.columns, merged).map((start) => {
    const columns = range(start, Math.min(start + merged, chroma.columns));
    const sums = range(12).map((pitch) => sum(columns, (at) => cellOf(chroma, pitch, at)));
    const mean = sum(sums) / 12;
    const norm = Math.hypot(...sums.map((one) => one - mean));
    return sums.map((one) => (norm > 1e-6 ? (one - mean) / norm : 0));
  });
}

// Row by row of the second.
function correlations(first, second, shift) {
  const values = new Float32Array(first.length * second.length);
  second.forEach((column, row) => {
    const moved = column.map((_, pitch) => column[(pitch + shift + 12) % 12]);
    first.forEach((other, at) => {
      let product = 0;
      for (let pitch = 0; pitch < 12; pitch++) product += other[pitch] * moved[pitch];
      values[row * first.length + at] = product;
    });
  });
  return values;
}

// Each cell's running average along the best path into it.
function alongPaths(values, columns) {
  const scores = new Float32Array(values.length);
  const before = (at, down, left) =>
    at % columns >= left && at >= down * columns ? scores[at - down * columns - left] : 0;
  for (let at = 0; at < values.length; at++) {
    const best = Math.max(before(at, 1, 1), BEND * before(at, 2, 1), BEND * before(at, 1, 2));
    scores[at] = MEMORY * best + (1 - MEMORY) * values[at];
  }
  return scores;
}

// The transposition at which the two pieces' average pitch classes agree best.
function likeliestShift(first, second) {
  const [x, y] = [first, second].map((columns) =>
    range(12).map((pitch) => sum(columns, (one) => one[pitch])),
  );
  const agreement = (shift) => sum(x, (value, pitch) => value * y[(pitch + shift + 12) % 12]);
  return greatest([0, ...range(-5, 7)], agreement);
}
