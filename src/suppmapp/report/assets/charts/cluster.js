// One connected cluster of the network, as a tree of names that D3 lays out.

import { box, html, show, svg, swatch } from "base/dom.js";
import { chart } from "charts/chart.js";
import { pairRoute, pieceLink } from "model/report.js";
import { group, hierarchy, linkHorizontal, max, min, tree } from "vendor/libraries.js";

const [ACROSS, DOWN] = [32, 7]; // pixels between names
const PRINTED_WIDTH = 680;
const KEYS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

// `root` is {piece, children}. An edge is {from, to, kind, says}, between pieces.
export function clusterChart({ root, edges }, colourOf, isMarked) {
  const top = hierarchy(root);
  const nodes = [];
  top.eachBefore((node) => nodes.push(node));
  for (const node of nodes) {
    const { piece } = node.data;
    const colour = colourOf(piece);
    node.link = pieceLink(piece, [colour && swatch(colour), piece.name]);
    node.link.className = isMarked(piece) ? "node marked" : "node";
  }
  const links = nodes.map((node) => node.link);
  const first = links.find((link) => link.matches(".marked")) ?? links[0];
  for (const link of links) link.tabIndex = link === first ? 0 : -1;

  // A cluster is one stop of Tab, and the arrow keys move within it.
  function onkeydown(event) {
    const next = links[links.indexOf(event.target) + KEYS[event.key]];
    if (!next || event.altKey || event.metaKey) return;
    event.preventDefault();
    next.focus();
  }

  const area = html("div.tree", { onkeydown }, links);
  const drawn = chart((_, holder) => {
    show(holder, area); // names are measured as the browser wraps them
    const { width, height } = layOut(top, nodes);
    const at = new Map(nodes.map((node) => [node.data.piece, node]));
    const arrows = edges.map((edge) => arrow(edge, at.get(edge.from), at.get(edge.to)));
    show(area, svg("svg", { width, height, "aria-hidden": true }, arrows), links);
    area.style = `width:${width}px;height:${height}px;--fit:${Math.min(1, PRINTED_WIDTH / width)}`;
    requestAnimationFrame(() => {
      holder.scrollLeft = first.offsetLeft + first.offsetWidth / 2 - holder.clientWidth / 2;
      holder.scrollTop = first.offsetTop + first.offsetHeight / 2 - holder.clientHeight / 2;
    });
    holder.parentNode.style.flexBasis = `${width}px`;
    return area;
  });
  return box("div.cluster", drawn);
}

// Gives each node a `left` and a `middle`, and returns the size of the whole.
function layOut(top, nodes) {
  for (const node of nodes)
    [node.wide, node.high] = [node.link.offsetWidth, node.link.offsetHeight];
  tree()
    .nodeSize([1, 1])
    .separation((a, b) => (a.high + b.high) / 2 + DOWN)(top);
  const highest = min(nodes, (node) => node.x - node.high / 2);
  let left = 0;
  for (const column of group(nodes, (node) => node.depth).values()) {
    for (const node of column) Object.assign(node, { left, middle: node.x - highest });
    left += max(column, (node) => node.wide) + ACROSS;
  }
  for (const { link, left, middle, high } of nodes) {
    link.style = `left:${left}px;top:${middle - high / 2}px`;
  }
  return { width: left, height: max(nodes, (node) => node.middle + node.high / 2) + 1 };
}

function arrow({ from, to, kind, says }, tail, head) {
  const side = (node, right) => [node.left + (right ? node.wide : 0), node.middle];
  const source = side(tail, tail.depth <= head.depth);
  const target = side(head, head.depth <= tail.depth);
  // Two arrows between the same names start at one end, or their dots would fill each other's gaps.
  const [one, other] = from.place < to.place ? [source, target] : [target, source];
  const d =
    tail.depth === head.depth
      ? `M${one}C${one[0] + ACROSS},${one[1]} ${other[0] + ACROSS},${other[1]} ${other}`
      : linkHorizontal()({ source: one, target: other });
  const barb = head.depth <= tail.depth ? 7 : -7;
  return svg(
    "a",
    { href: pairRoute(from, to), tabindex: -1, class: `arrow ${kind}` },
    svg("title", {}, says),
    svg("path", { d, class: "reach" }),
    svg("path", { d, class: "shaft" }),
    svg("path", { d: `M${target}l${barb},-3.5v7z`, class: "tip" }),
  );
}
