// Which moment of one piece is which moment of another.

import { mainSections } from "model/details.js";
import { least, scaleLinear } from "vendor/libraries.js";

// `path` holds the steps in each piece at which they meet. Side 0 is the first piece.
function passageOf(path) {
  const toOther = [0, 1].map((side) => scaleLinear(path[side], path[1 - side]).clamp(true));
  return { spans: path.map((steps) => [steps[0], steps.at(-1)]), toOther };
}

// Undefined unless the pieces were found to share music. It is stored with only one of them.
export function alignmentOf(a, b) {
  const reversed = !a.passages[b.place];
  const found = reversed ? b.passages[a.place] : a.passages[b.place];
  if (!found) return undefined;
  const passages = found.paths.map((path) => passageOf(reversed ? [path[1], path[0]] : path));
  return { ...found, passages, transposition: (reversed ? -1 : 1) * found.transposition };
}

// For pieces that were not aligned: the same share of each.
export const inProportion = (a, b) => passageOf([a, b].map(({ pictures }) => [0, pictures.steps]));

// The passages, cut at the sections of the first piece. A sliver of a section joins its neighbour.
export function bySection(passages, first) {
  const sections = mainSections(first) ?? [{ start: 0, end: first.pictures.steps }];
  const stretches = passages.flatMap((passage) => {
    const [start, end] = passage.spans[0];
    const shared = (one) => Math.min(one.end, end) - Math.max(one.start, start);
    const met = sections.filter(
      (one) => shared(one) > Math.min(one.end - one.start, end - start) / 8,
    );
    return met.map((section, at) => {
      const span = [at ? section.start : start, met[at + 1]?.start ?? end];
      return { section, passage, spans: [span, span.map((step) => passage.toOther[0](step))] };
    });
  });
  return stretches.sort((p, q) => p.spans[0][0] - q.spans[0][0] || p.spans[1][0] - q.spans[1][0]);
}

// The passage that holds a step of one side, or else the nearest. Of several, it is the first,
// but `preferred` wins, so that switching to and fro in a repeat returns to the same place.
export function passageAt(passages, side, step, preferred) {
  const away = ({ spans }) => Math.max(spans[side][0] - step, step - spans[side][1], 0);
  const passage = least([preferred, ...passages].filter(Boolean), away);
  return { passage, exact: away(passage) === 0 };
}
