// A piece's details, which are read when they are first shown.

import { html } from "base/dom.js";
import { clockOf } from "model/clock.js";
import { pieces, report } from "model/report.js";
import { pairs, unzlibSync } from "vendor/libraries.js";

const chunks = new Map();
const loading = new Map();
const chunkNumber = (piece) => Math.floor(piece.place / report.piecesPerChunk);

// Undefined while the piece's chunk is a file that has not been loaded.
export function detailsAtHand(piece) {
  const number = chunkNumber(piece);
  const inline = !chunks.has(number) && document.getElementById(`chunk-${number}`);
  if (inline) chunks.set(number, JSON.parse(inline.textContent));
  const details = chunks.get(number)?.[piece.place % report.piecesPerChunk];
  if (!details?.pictures) return details && { ...piece, ...details };
  const pictures = unpack(details.pictures);
  const levels = pictures.levels.map((level) => ({ ...level, sections: sectionsOf(level) }));
  return { ...piece, ...details, pictures, levels, clock: clockOf(pictures) };
}

export async function detailsOf(piece) {
  return detailsAtHand(piece) ?? load(chunkNumber(piece)).then(() => detailsAtHand(piece));
}

function load(number) {
  const src = `report_files/${number}.js`;
  function add(resolve, reject) {
    const onload = ({ target }) => resolve(chunks.set(number, target.chunk));
    const onerror = () => reject(new Error(`${src} is missing. Keep it beside report.html.`));
    document.head.append(html("script", { src, onload, onerror }));
  }
  if (!loading.has(number)) loading.set(number, new Promise(add));
  return loading.get(number);
}

function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return JSON.parse(new TextDecoder().decode(unzlibSync(bytes)));
}

function sectionsOf({ edges, labels, colours, functions, keys }) {
  return pairs(edges).map(([start, end], at) => ({
    start,
    end,
    label: labels[at].replace(/(?<=^[A-Z]\d*)'+$/, (primes) => "′".repeat(primes.length)),
    colour: colours[at],
    role: functions[at] ?? "",
    key: (keys[at] ?? "").replace(/(?<=^[A-G])[b#]/, (sign) => (sign === "b" ? "♭" : "♯")),
  }));
}

// The level that stands for the piece in lists and pairs.
export const mainSections = (piece) =>
  piece.levels?.find((level) => level.name === "coarse")?.sections;

// Neighbours at the same distance share a rank.
export function rankingOf(piece, method) {
  const [others, distances] = piece.neighbours[method] ?? [[], []];
  return others.map((place, at) => ({
    other: pieces[place],
    distance: distances[at],
    rank: distances.indexOf(distances[at]) + 1,
  }));
}

// A cell of a stored image, from 0 to 1.
export const cellOf = (image, row, column) =>
  (image.cells.charCodeAt(row * image.columns + column) - 48) / image.levels;
