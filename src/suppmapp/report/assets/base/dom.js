// Building blocks. Text only ever enters the page as text nodes and attribute values.

export const present = (children) => [children].flat(Infinity).filter(Boolean);
export const show = (node, ...children) => node.replaceChildren(...present(children));

// An attribute such as `onclick` adds a listener, and one that is null is left out.
export function filled(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

// `name` is a tag, with any classes after dots.
export function html(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const all = { class: classes.join(" ") || null, ...attributes };
  return filled(document.createElement(tag), all, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const box = (name, ...children) => html(name, {}, ...children);
export const note = (...children) => box("p.note", ...children);
export const section = (title, ...children) => box("section", box("h2", title), ...children);

export function figure(title, caption, ...content) {
  return box("figure", box("figcaption", box("h3", title), caption && box("p", caption)), content);
}

// Explains the headings of a table. `terms` holds [term, meaning] pairs.
export function glossary(...terms) {
  const entry = ([term, meaning]) => box("div", box("dt", term), " ", box("dd", meaning));
  return box("dl.terms", terms.filter(Boolean).map(entry));
}

export const swatch = (colour) => html("span.swatch", { style: `background:${colour}` });
