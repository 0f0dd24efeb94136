// Two forms, one above the other, joined by a band for each section that both pieces have.

import { filled, svg } from "base/dom.js";
import { chart, pointerAt, withReadout } from "charts/chart.js";
import { onTimeAxis, sectionMarks } from "charts/form.js";
import { mainSections } from "model/details.js";
import { hear } from "sound/player.js";
import * as Plot from "vendor/libraries.js";

const [LEFT, RIGHT, STRIP, AXIS] = [24, 14, 26, 38];
const UNDIVIDED = "#b9bfc3";

// Pieces in the same unit share a scale, so that the longer one looks longer.
function shareOfWidth(piece, both) {
  const length = ({ clock: { domain } }) => domain[1] - domain[0];
  const comparable = both[0].clock.title === both[1].clock.title;
  return comparable ? Math.max(length(piece) / Plot.max(both, length), 0.2) : 1;
}

function strip(pair, side, width) {
  const piece = pair.both[side];
  const inner = (width - LEFT - RIGHT) * shareOfWidth(piece, pair.both);
  const undivided = { label: "", start: 0, end: piece.pictures.steps, colour: UNDIVIDED };
  const [marginTop, marginBottom] = side ? [0, AXIS] : [AXIS, 0];
  const drawn = onTimeAxis(piece, {
    width,
    height: STRIP,
    margins: { marginLeft: LEFT, marginRight: width - LEFT - inner, marginTop, marginBottom },
    anchor: side ? "bottom" : "top",
    marks: [
      sectionMarks(piece, mainSections(piece) ?? [undivided], 0, STRIP, inner, pair),
      Plot.text([side + 1], { frameAnchor: "left", dx: -16, fontSize: 13, fontWeight: 600 }),
    ],
  });
  const { apply } = drawn.scale("x");
  const node = filled(drawn, { role: "img", "aria-label": `Form of ${piece.name}` });
  return { node, x: (step) => apply(piece.clock.position(step)) };
}

// `stretches` come from `bySection`. Pointing at a band names a moment in both pieces.
export function bands(pair, stretches) {
  const [a, b] = pair.both;
  const drawn = chart((width) => {
    const [upper, lower] = [0, 1].map((side) => strip(pair, side, width));
    const height = stretches.length ? 110 : 12;
    const thread = svg("path", { class: "thread" });

    function band({ section, passage, spans: [[start, end]] }) {
      const counterpart = passage.toOther[0];
      const ends = (step) => [upper.x(step), lower.x(counterpart(step))];
      // A thread runs straight, so at each height the threads of a band keep their order.
      function stepAt(event) {
        const { x, y } = pointerAt(event);
        const steps = Plot.range(start, end, (end - start) / 200).concat(end);
        const crossings = steps.map((step) => Plot.scaleLinear([0, height], ends(step))(y));
        return Plot.scaleLinear(crossings, steps).clamp(true)(x);
      }
      function point(event) {
        const step = stepAt(event);
        const [top, bottom] = ends(step);
        const moments = [a.clock.moment(step), b.clock.moment(counterpart(step))];
        event.target.dataset.says = `${moments[0]} in the first is ${moments[1]} in the second`;
        thread.setAttribute("d", `M${top},0L${bottom},${height}`);
        return step;
      }
      function onclick(event) {
        const step = point(event);
        const side = Number(pointerAt(event).y > height / 2);
        hear(pair.both[side], side ? counterpart(step) : step, undefined, { ...pair, passage });
      }
      const [[left, lowLeft], [right, lowRight]] = [ends(start), ends(end)];
      const d = `M${left},0H${right}L${lowRight},${height}H${lowLeft}Z`;
      const fill = section.colour ?? UNDIVIDED;
      return svg("path", { class: "band", d, fill, onpointermove: point, onclick });
    }

    const frame = { width, height, viewBox: `0 0 ${width} ${height}` };
    const named = stretches.length ? { role: "img", "aria-label": "Passages" } : {};
    return [
      upper.node,
      svg("svg", { ...frame, ...named }, stretches.map(band), thread),
      lower.node,
    ];
  });
  const hint = stretches.length > 0 && "Point along a band for the matching moments. ";
  return withReadout(drawn, [hint, "Click to listen, then switch between the two."]);
}
