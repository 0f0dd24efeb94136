// Lists, tables and choices. Each keeps its state in the address, under the `key` that it is given.

import { recall, remember } from "base/address.js";
import { box, html, present, show } from "base/dom.js";
import { score, whole } from "base/words.js";

const MOST_AT_ONCE = 200;
const completers = new WeakMap();

// Shows `size` items, and more on request, so that no list is slow however long it is.
export function paged(key, items, size, holder, draw, around = holder) {
  let shown = 0;
  const more = html("button.more", { onclick });
  function add(count) {
    const nodes = items.slice(shown, shown + count).map(draw);
    for (const node of nodes) holder.append(node);
    shown += nodes.length;
    more.textContent = `Show more (${whole(items.length - shown)} left)`;
    more.hidden = shown >= items.length;
    return nodes;
  }
  function onclick() {
    const [first] = add(Math.max(size, Math.min(shown, MOST_AT_ONCE)));
    remember(key, shown);
    first.tabIndex = -1; // so that Tab goes on from the first new item
    first.focus({ preventScroll: true });
  }
  completers.set(more, () => add(items.length));
  add(Math.max(size, Number(recall(key)) || 0));
  return box("div", around, more);
}

// A column is [heading, cell of a row, classes], or false to leave it out.
export function table(key, columns, rows, size = 50) {
  const named = ([name, , classes]) => ({
    class: classes,
    "data-heading": typeof name === "string" ? name : null,
  });
  const line = (tag, content) =>
    box(
      "tr",
      columns.filter(Boolean).map((column) => html(tag, named(column), content(column))),
    );
  const head = line("th", ([name]) => name);
  const body = box("tbody");
  const around = box("div.scroll", box("table", box("thead", head), body));
  return paged(key, rows, size, body, (row) => line("td", ([, cell]) => cell(row)), around);
}

// A table too wide for a phone, where each row becomes a block and each cell has its heading.
export const wideTable = (...parts) => box("div.stacks", table(...parts));

export const scoreColumn = (name, key) => [name, (row) => score(row[key]), "number"];

export const meterColumn = (name, key) => [
  name,
  (row) => [html("span.meter", { style: `--share:${100 * (row[key] ?? 0)}%` }), score(row[key])],
  "number",
];

export function folded(key, title, ...children) {
  const onclick = () => remember(key, details.open ? null : "open");
  const details = html(
    "details",
    { open: recall(key) },
    html("summary", { onclick }, title),
    children,
  );
  return details;
}

// Buttons that choose what `draw(name)` shows below them.
export function chooser(key, names, draw, { first = names[0], label = (name) => name } = {}) {
  const content = box("div");
  const button = (name) => html("button", { onclick: () => choose(name) }, label(name));
  const buttons = names.map(button);
  function display(chosen) {
    buttons.forEach((one, at) => one.setAttribute("aria-pressed", names[at] === chosen));
    show(content, draw(chosen));
  }
  function choose(name) {
    remember(key, name);
    display(name);
  }
  display(names.includes(recall(key)) ? recall(key) : first);
  return present([names.length > 1 && box("div.choices", buttons), content]);
}

// For printing. The address is left as it is, so drawing the view again undoes this.
export function unfoldAll(view) {
  for (let more; (more = view.querySelector(".more:not([hidden])"));) completers.get(more)();
  for (const details of view.querySelectorAll("details")) details.open = true;
}
