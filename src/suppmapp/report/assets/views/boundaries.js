// How well the sections that were found agree with those that were labelled.

import { meterColumn, scoreColumn, wideTable } from "base/controls.js";
import { glossary, note, section } from "base/dom.js";
import { whole } from "base/words.js";
import { LEVELS } from "charts/form.js";
import { report } from "model/report.js";

// The best first.
export const boundaryScores = [...report.boundaryScores].sort((a, b) => b.f_measure - a.f_measure);
export const levelName = (row) => LEVELS[row.level]?.toLowerCase() ?? "boundaries";

// Heading, column and meaning. Each is shown if some method has it.
const MEASURES = [
  [
    "Precision",
    "precision",
    "The share of the boundaries found that are within 4 steps of a true one.",
  ],
  ["Recall", "recall", "The share of true boundaries that have one within 4 steps."],
  ["F, 1 step", "strict_f_measure", "The F-measure within 1 step."],
  ["F, 3 s", "f_measure_3s", "The same within 3 seconds."],
  ["Letters", "pairwise_f_measure", "The F-measure of the pairs of moments that have one letter."],
  ["Names", "names", "The share of the time with the right name, such as chorus."],
];

export function boundariesSection() {
  const measures = MEASURES.filter(([, key]) => boundaryScores.some((row) => row[key] != null));
  const lacking = measures.some(([, key]) => boundaryScores.some((row) => row[key] == null));
  const columns = [
    ["Method", (row) => row.method, "word"],
    ["Level", levelName, "word"],
    ["Pieces", (row) => whole(row.pieces), "number"],
    meterColumn("F-measure", "f_measure"),
    ...measures.map(([name, key]) => scoreColumn(name, key)),
  ];
  return section(
    "Form against the labelled sections",
    note(
      "Each score is a mean over the pieces, and 1 at best. A step is a beat, or a short frame where the beats are not known.",
    ),
    wideTable("boundaries", columns, boundaryScores),
    glossary(
      ["F-measure", "Precision and recall in one: their harmonic mean."],
      ...measures.map(([name, , meaning]) => [name, meaning]),
      lacking && ["none", "The method gives no letters or names, or the labels have none."],
    ),
  );
}
