// Scores over the shingles and thresholds, with each method's best setting marked.

import { chooser, folded, table } from "base/controls.js";
import { box, note, section } from "base/dom.js";
import { distinct, score, whole } from "base/words.js";
import { framed, lineKey } from "charts/chart.js";
import { spaced } from "model/clock.js";
import { report, settingWords } from "model/report.js";
import * as Plot from "vendor/libraries.js";

const DASHES = [null, "6 4", "2 3", "8 3 2 3"];
const STROKES = ["blue", "wrong", "ink", "green", "purple"];

const scored = report.scores.length > 0;
const runs = (scored ? report.scores : report.matchCounts).filter((run) => run.shingle != null);
const measures = Object.entries(
  scored ? { map: "MAP", precision: "Precision", recall: "Recall" } : { matches: "Matching pairs" },
);
const printed = scored ? score : whole;

const lineStyle = (index) => ({
  stroke: `var(--${STROKES[index % STROKES.length]})`,
  strokeDasharray: DASHES[index % DASHES.length],
});

function sweepOf(method) {
  const own = runs.filter((run) => run.method === method);
  const [along, between] =
    report.settings.thresholds.length > 1 ? ["threshold", "shingle"] : ["shingle", "threshold"];
  const lines = [...Plot.group(own, (run) => run[between])];
  const [[goal, goalName]] = measures;
  const highest = Plot.max(own, (run) => run[goal]);
  const best = own.filter((run) => run[goal] === highest);

  const [low, high] = [Plot.min, Plot.max].map((extreme) => extreme(own, (run) => run[along]));
  const tried = distinct(own.map((run) => run[along])).sort((a, b) => a - b);
  const across = {
    title: along,
    domain: [low - 0.06 * (high - low), high + 0.06 * (high - low)],
    ticks: (most) => spaced(tried, (high - low) / (most + 1)).map((at) => [at, `${at}`]),
  };
  const up = { domain: [0, 1.08 * (scored ? 1 : Math.max(10, highest))] };
  function panel([y, name]) {
    const marks = [
      lines.map(([, line], at) => [
        Plot.line(line, { x: along, y, ...lineStyle(at), strokeWidth: 2 }),
        Plot.dot(line, { x: along, y, fill: lineStyle(at).stroke }),
      ]),
      Plot.dot(best, { x: along, y, r: 8, stroke: "var(--ink)", className: "best" }),
    ];
    return box("div", box("h3", name), framed({ name, across, up, marks, ratio: 0.62 }));
  }
  function key([value], at) {
    const { stroke, strokeDasharray } = lineStyle(at);
    const style = { stroke, "stroke-dasharray": strokeDasharray, "stroke-width": 2 };
    return lineKey(style, `${between} ${value}`);
  }
  const columns = [
    ["Shingle", (run) => [`${run.shingle} `, best.includes(run) && box("span.tag", "highest")]],
    ["Threshold", (run) => String(run.threshold)],
    ...measures.map(([measure, name]) => [name, (run) => printed(run[measure]), "number"]),
  ];
  const ties = best.length > 1 ? `, and at ${best.length - 1} more` : "";
  const what = scored ? `The best ${goalName}` : "The most matching pairs";
  return [
    box(
      "p",
      `${what} of ${method}, ${printed(highest)}, is at ${settingWords(best[0])}${ties} (ringed).`,
    ),
    box("p.legend", lines.map(key)),
    box("div.grid", measures.map(panel)),
    folded("sweep.table", "As a table", box("div.narrow", table("sweep.rows", columns, own))),
  ];
}

export function sweepSection() {
  const swept = distinct(runs.map((run) => run.method));
  if (runs.length === swept.length) return null;
  return section(
    "Parameter sweep",
    note(
      `The rest of this report is at ${settingWords()}.`,
      scored && " A setting chosen by these scores will look better here than on other music.",
    ),
    chooser("sweep", swept, sweepOf),
  );
}
