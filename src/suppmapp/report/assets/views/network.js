// The network of nearest neighbours, cluster by cluster.

import { recall, remember, route } from "base/address.js";
import { chooser, paged, table } from "base/controls.js";
import { box, html, note, section, show, swatch } from "base/dom.js";
import { counted, dotted } from "base/words.js";
import { lineKey } from "charts/chart.js";
import { clusterChart } from "charts/cluster.js";
import {
  byWork,
  inOneGroup,
  judge,
  methodNames,
  pieceLink,
  pieceNamed,
  pieces,
  readable,
  report,
  sameWork,
} from "model/report.js";
import { search, searchBox, typedSearch } from "model/search.js";
import { group } from "vendor/libraries.js";

const POSTER = "SPV and CPV";
const MOST_NAMES = 150; // shown before "Show more", unless the first cluster alone has more

export function networkView() {
  const content = box("div");
  const names = [...methodNames, ...(report.network.length ? [POSTER] : [])];
  const draw = () => show(content, chooser("method", names, drawNetwork));
  function searched() {
    for (const key of ["piece", "clusters", "alone"]) remember(key, null);
    draw();
  }
  draw();
  return [
    box("h1", "Network of nearest neighbours"),
    note(
      "An arrow leads from each piece to its nearest, however far that is. Open a name for the ",
      "piece, or an arrow for the pair. A wide cluster scrolls sideways.",
      report.network.length > 0 &&
        ` “${POSTER}” joins the nearest by each of a signature’s two pattern vectors.`,
    ),
    searchBox(searched),
    content,
  ];
}

function edgesOf(method) {
  const places =
    method === POSTER
      ? report.network
      : report.nearest[method].flatMap((others, place) => others.map((other) => [place, other]));
  return places.map(([tail, head, givenBy]) => {
    const [from, to] = [pieces[tail], pieces[head]];
    const kind = inOneGroup(from, to) ? "confirmed" : "near";
    const wrong = sameWork(from, to) === false ? " wrong" : "";
    const says = dotted(`${from.name} → ${to.name}`, givenBy && `by ${givenBy}`);
    return { from, to, kind: kind + wrong, says };
  });
}

// Each cluster is a tree from its busiest piece. Those with versions come first, then the largest.
function clustersOf(edges) {
  const ends = group(
    edges.flatMap(({ from, to }) => [
      [from, to],
      [to, from],
    ]),
    ([piece]) => piece,
  );
  const outgoing = group(edges, ({ from }) => from);
  const seen = new Set();
  const clusters = [];
  for (const piece of [...ends.keys()].sort((a, b) => ends.get(b).length - ends.get(a).length)) {
    if (seen.has(piece)) continue;
    seen.add(piece);
    const nodes = [{ piece, children: [] }];
    for (const node of nodes) {
      for (const [, other] of ends.get(node.piece)) {
        if (seen.has(other)) continue;
        seen.add(other);
        node.children.push({ piece: other, children: [] });
        nodes.push(node.children.at(-1));
      }
    }
    const members = nodes.map((node) => node.piece);
    const own = members.flatMap((member) => outgoing.get(member) ?? []);
    const confirmed = own.some(({ from, to }) => inOneGroup(from, to));
    clusters.push({ root: nodes[0], members, edges: own, confirmed });
  }
  return clusters.sort((a, b) => b.confirmed - a.confirmed || b.members.length - a.members.length);
}

function soughtPieces() {
  if (recall("piece")) return new Set([pieceNamed(recall("piece"))]);
  return typedSearch().trim() ? new Set(search(typedSearch())) : null;
}

function drawNetwork(method) {
  const all = clustersOf(edgesOf(method));
  const joined = new Set(all.flatMap((cluster) => cluster.members));
  const sought = soughtPieces();
  const isSought = (piece) => sought?.has(piece) ?? true;
  const clusters = all.filter((cluster) => cluster.members.some(isSought));
  const alone = readable.filter((piece) => !joined.has(piece) && isSought(piece));
  const { genres, colours } = report.genre;
  const colourOf = (piece) => genres.length > 1 && colours[genres.indexOf(piece.genre)];
  const draw = (cluster) => clusterChart(cluster, colourOf, (piece) => sought?.has(piece));
  let names = 0;
  const size = clusters.filter(({ members }) => (names += members.length) <= MOST_NAMES).length;
  const status = dotted(
    counted(clusters.length, "cluster") + (sought ? ` of ${all.length}` : ""),
    alone.length > 0 && `${counted(alone.length, "piece")} with no neighbour, listed below`,
  );
  const everything = html("a", { href: route(["network"], { method }) }, "Show all");
  return [
    html("p.note", { role: "status" }, status, sought && [" · ", everything]),
    legend(),
    paged("clusters", clusters, size || 1, box("div.clusters"), draw),
    alone.length > 0 &&
      section(
        "Pieces with no neighbour",
        note("This method found nothing in them to compare."),
        table("alone", [["Piece", (piece) => pieceLink(piece)]], alone, 10),
      ),
  ];
}

function legend() {
  const { genres, colours } = report.genre;
  const key = (kind, words) => lineKey({ class: `shaft ${kind}` }, words);
  return box(
    "div.legend",
    judge && key("confirmed", `versions, by ${judge.name}`),
    key("near", judge ? "only the nearest: not found to be versions" : "the nearest"),
    byWork.size > 0 && key("near wrong", "labelled as different works"),
    genres.length > 1 && genres.map((genre, at) => box("span", swatch(colours[at]), genre)),
  );
}
