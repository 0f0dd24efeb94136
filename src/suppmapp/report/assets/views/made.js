// The page about the run itself.

import { folded, table } from "base/controls.js";
import { box, html, note, section } from "base/dom.js";
import { judge, report, settingWords } from "model/report.js";

const asTyped = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const flat = (value, key) =>
  value?.constructor === Object
    ? Object.entries(value).flatMap(([name, inner]) => flat(inner, key ? `${key}.${name}` : name))
    : [[key, [value].flat().map(asTyped).join(", ")]];

// A long key may break after each dot.
function settingRows({ own, ...others }) {
  const breakable = (key) => key.split(/(?<=\.)/).map((part) => [part, box("wbr")]);
  return flat({ ...others, ...own }, "").map(([key, value]) => [breakable(key), value]);
}

function twoColumns(headings, rows) {
  const columns = headings.map((heading, at) => [heading, (row) => row[at], "word"]);
  return box("div.narrow", table(headings[0], columns, rows, rows.length));
}

export function madeView() {
  const described = report.methods.map(({ name, description }) => [name, description]);
  const licences = box("pre", document.getElementById("licences").content.textContent);
  return [
    box("h1", "How it was made"),
    box(
      "p",
      "Each piece is read as the strength of the twelve pitch classes in each step, which is a ",
      "beat or a short frame. ",
      judge && `Method ${judge.name} says which pieces are versions; the others only rank them. `,
      "No search for versions or sections sees the collection’s labels or file names.",
    ),
    box(
      "p",
      "The pictures of repeats show how MaPP is made. ",
      "A shingle is a window of steps, and two shingles match when their ",
      "cosine distance is at most the threshold. The matches are the SDM. The aligned hierarchy ",
      "gathers them into repeats, the SNL diagram has a point for each repeat, and MaPP turns ",
      "those points into a matrix that can be compared with another (Savard et al., ISMIR 2020). ",
      `Pictures, neighbours and misses are at ${settingWords()}.`,
    ),
    section("Methods", twoColumns(["Method", "What it does"], described)),
    section(
      "Tables",
      note("These lie beside this page, with every setting and more digits."),
      box(
        "nav",
        report.tables.map((name) => html("a", { href: name }, name)),
      ),
    ),
    section("Settings", twoColumns(["Key in config.yaml", "Value"], settingRows(report.settings))),
    section(
      "Software",
      note("As used for the tables and pictures. Every stored result also records its own."),
      twoColumns(["Package", "Version"], Object.entries(report.libraries)),
      box("div.actions", folded("licences", "Licences of the libraries in this page", licences)),
    ),
  ];
}
