// What all charts share. Observable Plot draws them, at the width that they get, so that their
// text has one size on every screen.

import { box, filled, html, show, svg } from "base/dom.js";
import * as Plot from "vendor/libraries.js";

// These show on a light page and on a dark one, and are told apart with any colour deficiency.
export const BLUE = [31, 120, 200];
export const ORANGE = [222, 110, 10];

const TICK_ROOM = 48; // pixels for a label such as "12:30"
const drawers = new WeakMap();
const resizing = new ResizeObserver((entries) => {
  for (const { target } of entries) requestAnimationFrame(drawers.get(target));
});

// `draw(width, node)` returns the chart's nodes.
export function chart(draw) {
  const node = box("div.chart");
  let drawn = 0;
  drawers.set(node, () => {
    const width = node.clientWidth;
    if (width && width !== drawn) show(node, draw((drawn = width), node));
  });
  resizing.observe(node);
  return node;
}

export const forgetCharts = () => resizing.disconnect();

// Draws the charts of a view that has just been put on the page, before it is first painted.
export function drawCharts(view) {
  for (const node of view.querySelectorAll(".chart")) drawers.get(node)();
}

// A line of text that shows the `data-says` of whatever is pointed at or tapped.
export function withReadout(content, hint) {
  const readout = box("p.readout", box("span.note", hint));
  const tell = ({ target }) => {
    const says = target.closest("[data-says]")?.dataset.says;
    if (says) show(readout, says);
  };
  return html("div", { onpointermove: tell, onclick: tell }, content, readout);
}

// A mark's `render` option that gives each of its shapes the `attributes(datum, scales)`.
export const withAttributes =
  (data, attributes) => (index, scales, values, size, context, next) => {
    const shapes = next(index, scales, values, size, context);
    index.forEach((at, place) => filled(shapes.children[place], attributes(data[at], scales)));
    return shapes;
  };

// A mark of our own: `draw(scales, area)` returns SVG nodes.
export const ownMark = (draw) => (_, scales, __, size) => {
  const { marginLeft: x, marginTop: y } = size;
  const [width, height] = [size.width - x - size.marginRight, size.height - y - size.marginBottom];
  return svg("g", {}, draw(scales, { x, y, width, height }));
};

// Where the pointer is, in the units of the drawing that it is over.
export function pointerAt({ clientX, clientY, target }) {
  return new DOMPoint(clientX, clientY).matrixTransform(target.getScreenCTM().inverse());
}

// An axis is {title, domain}, and may have `ticks(most)`, which gives [position, text] pairs.
export function axisMark(side, { title, domain, ticks }, length, options = {}) {
  const room = side === "x" ? TICK_ROOM : 36;
  const within = ([position]) => position >= domain[0] && position <= domain[1];
  const named = ticks && new Map(ticks(Math.max(2, length / room)).filter(within));
  const own = named ? { ticks: [...named.keys()], tickFormat: (at) => named.get(at) } : {};
  const label = { label: title ?? null, labelAnchor: "center", labelArrow: "none" };
  const axis = side === "x" ? Plot.axisX : Plot.axisY;
  return axis({ tickSize: 4, tickSpacing: room, ...label, ...own, ...options });
}

export const MARGINS = { marginLeft: 56, marginRight: 14, marginTop: 8, marginBottom: 38 };

// A framed chart with two axes. `ratio` is its height over its width.
export function framed({ name, across, up, marks, ratio = 1, tallest = 380 }) {
  return chart((available) => {
    const titled = available > 220 && up.title;
    const margins = { ...MARGINS, marginLeft: titled ? MARGINS.marginLeft : 32 };
    const beside = margins.marginLeft + margins.marginRight;
    const width = Math.min(available - beside, tallest / ratio);
    const height = Math.round(width * ratio);
    const drawn = Plot.plot({
      ...margins,
      width: width + beside,
      height: height + margins.marginTop + margins.marginBottom,
      x: { type: "linear", domain: across.domain },
      y: { type: "linear", domain: up.domain },
      marks: [
        Plot.frame({ className: "ground" }),
        axisMark("x", across, width),
        axisMark("y", { ...up, title: titled || null }, height),
        marks,
      ],
    });
    return filled(drawn, { role: "img", "aria-label": name });
  });
}

// An image over `area`. `value(column, row)` is from -1, orange, through 0, clear, to 1, blue.
// Row 0 is at the bottom.
export function heatMap(area, columns, rows, value, attributes = {}) {
  const pixels = new ImageData(columns, rows);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const [strength, at] = [value(column, row), 4 * ((rows - 1 - row) * columns + column)];
      pixels.data.set(strength < 0 ? ORANGE : BLUE, at);
      pixels.data[at + 3] = 255 * Math.abs(strength);
    }
  }
  const canvas = html("canvas", { width: columns, height: rows });
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  const href = canvas.toDataURL();
  return svg("image", { ...area, href, preserveAspectRatio: "none", ...attributes });
}

// The step in the middle of each of `count` equal parts of a piece's time axis.
export function stepsAlong({ position, domain }, count) {
  const middle = Plot.scaleLinear([-0.5, count - 0.5], domain);
  return Plot.range(count).map((at) => position.invert(middle(at)));
}

export function rampLegend(low, high, diverging = false) {
  const stops = [diverging && `rgb(${ORANGE})`, "var(--card)", `rgb(${BLUE})`].filter(Boolean);
  const style = `background:linear-gradient(to right,${stops})`;
  return box("small.spaced", low, html("span.ramp", { style }), high);
}

export function lineKey(attributes, name) {
  const sample = svg("path", { d: "M0,4h26", ...attributes });
  return box("span", svg("svg", { width: 26, height: 8 }, sample), name);
}
