// The bar at the foot of the page, which plays one piece at a time.

import { box, html, show, svg } from "base/dom.js";
import { dotted } from "base/words.js";
import { passageAt } from "model/correspondence.js";
import { recording } from "sound/recording.js";
import { synthesiser } from "sound/synthesiser.js";

const TICK_MS = 50;

// What is heard: {piece, source, step, end, pair, remark}, and `timer` unless it is paused.
// A pair is {both, passages, passage, aligned}.
let heard;
const sources = new WeakMap();
const playheads = new WeakMap();

const toggle = html("button", { onclick: () => (heard.timer ? pause() : resume()) });
const other = html("button", { onclick: switchPiece, "aria-keyshortcuts": "s", title: "Key: S" });
const slider = html("input", {
  type: "range",
  step: "any",
  "aria-label": "Position",
  oninput: seek,
});
const [title, moment] = [box("strong"), box("span.moment")];
const remark = html("small", { role: "status" });
const bar = html(
  "aside.player",
  { hidden: "", "aria-label": "Player" },
  box("div.heard", title, remark),
  box("div.transport", toggle, other, slider, moment),
  html("button.close", { onclick: closePlayer, "aria-label": "Close the player" }, "✕"),
);
document.body.append(bar);

addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
  if (key === "s" && heard?.pair && !(ctrlKey || metaKey || altKey)) switchPiece();
});

// Plays from step `start` to `end`. With a `pair`, the listener can switch to its other piece.
export function hear(piece, start, end = piece.pictures.steps, pair = null, words = "") {
  pause();
  heard = { piece, step: start, end, pair, remark: words };
  if (!sources.has(piece)) sources.set(piece, sourceOf(piece));
  heard.source = sources.get(piece);
  bar.hidden = false;
  resume();
}

export function hearButton(piece, [start, end], pair = null) {
  const words = piece.clock.span(start, end);
  const onclick = () => hear(piece, start, end, pair);
  const kind = words.includes("+") ? "button.hear" : "button.hear.unbroken";
  return html(kind, { onclick, "aria-label": `Hear ${words}` }, words);
}

// A line across a chart that follows the piece as it plays. `x` takes a step.
export function playhead(piece, x, y1, y2) {
  const line = svg("line", { class: "playhead", y1, y2, visibility: "hidden" });
  playheads.set(line, { piece, x });
  return line;
}

export function closePlayer() {
  pause();
  heard = null;
  bar.hidden = true;
  movePlayheads();
}

function sourceOf(piece) {
  if (piece.recording) return recording(piece, (why) => heard?.piece === piece && fail(why));
  return piece.pictures.notes && synthesiser(piece);
}

function fail(why) {
  heard.failure = why;
  pause();
}

// After a passage has ended, this goes on to the end of the piece.
function resume() {
  const { piece, source } = heard;
  if (!source) return fail("This piece has neither notes nor pitch classes to play.");
  if (heard.step >= piece.pictures.steps) heard.step = 0;
  if (heard.step >= heard.end) heard.end = piece.pictures.steps;
  heard.timer = setInterval(advance, TICK_MS);
  source.play(piece.clock.seconds(heard.step), piece.clock.seconds(heard.end));
  update();
}

function pause() {
  if (!heard) return;
  heard.timer = clearInterval(heard.timer);
  heard.source?.pause();
  update();
}

function advance() {
  const { piece, source, end } = heard;
  const seconds = Math.min(source.now(), piece.clock.seconds(end) + 1);
  heard.step = Math.max(heard.step, Math.min(piece.clock.seconds.invert(seconds), end));
  if (heard.step >= end) pause();
  else update();
}

function seek() {
  hear(heard.piece, heard.piece.clock.seconds.invert(slider.valueAsNumber), undefined, heard.pair);
}

function switchPiece() {
  const { piece, step, end, pair } = heard;
  const side = pair.both.indexOf(piece);
  const { passage, exact } = passageAt(pair.passages, side, step, pair.passage);
  const [from, to] = [step, end].map((one) => passage.toOther[side](one));
  const within = end <= passage.spans[side][1] && to > from;
  let words = exact ? "" : "that moment has no counterpart, so this is the nearest that has";
  if (!pair.aligned) words = "not aligned, so this is only as far through the piece";
  hear(pair.both[1 - side], from, within ? to : undefined, { ...pair, passage }, words);
}

function say(node, text) {
  if (node.textContent !== text) show(node, text);
}

function update() {
  const { piece, step, source, pair, timer, failure } = heard;
  const { seconds } = piece.clock;
  const side = pair?.both.indexOf(piece);
  say(title, pair ? `${side + 1}: ${piece.name}` : piece.name);
  say(remark, failure ?? dotted(source.kind, heard.remark));
  say(moment, piece.clock.moment(step));
  say(toggle, timer ? "Pause" : "Play");
  say(other, pair ? `Switch to ${2 - side}` : "");
  other.hidden = !pair;
  remark.classList.toggle("wrong", Boolean(failure));
  toggle.disabled = slider.disabled = Boolean(failure);
  Object.assign(slider, {
    min: seconds(0),
    max: seconds(piece.pictures.steps),
    value: seconds(step),
  });
  movePlayheads();
}

function movePlayheads() {
  for (const line of document.querySelectorAll(".playhead")) {
    const { piece, x } = playheads.get(line);
    const shown = piece.place === heard?.piece.place;
    line.setAttribute("visibility", shown ? "visible" : "hidden");
    if (shown) line.setAttribute("transform", `translate(${x(heard.step)})`);
  }
}
