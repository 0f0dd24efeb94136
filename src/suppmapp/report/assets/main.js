// Shows the view that the address names.

import { addressParts, rememberPlace, returnToPlace, route } from "base/address.js";
import { unfoldAll } from "base/controls.js";
import { box, html, show } from "base/dom.js";
import { dotted } from "base/words.js";
import { drawCharts, forgetCharts } from "charts/chart.js";
import { report } from "model/report.js";
import { closePlayer } from "sound/player.js";
import { findingsView } from "views/findings.js";
import { madeView } from "views/made.js";
import { networkView } from "views/network.js";
import { pairView } from "views/pair.js";
import { pieceView } from "views/piece.js";
import { chooseView, piecesView } from "views/pieces.js";

// By the first part of the address: the view, and the tab that it belongs to.
const VIEWS = new Map([
  ["", [findingsView, ""]],
  ["pieces", [piecesView, "pieces"]],
  ["piece", [pieceView, "pieces"]],
  ["choose", [chooseView, "pieces"]],
  ["pair", [pairView, "pieces"]],
  ["network", [networkView, "network"]],
  ["made", [madeView, "made"]],
]);
const SETTLED_MS = 150; // browsers limit how often the history may be written

const main = document.querySelector("main");
let latest, settling;

async function navigate() {
  const turn = (latest = {});
  const [name, ...parts] = addressParts();
  const [view, tab] = VIEWS.get(name) ?? VIEWS.get("");
  clearTimeout(settling);
  forgetCharts();
  let content;
  try {
    content = await view(...parts);
  } catch (error) {
    const way = html("a", { href: route(["pieces"]) }, "List the pieces");
    content = [box("h1", "This cannot be shown"), box("p", error.message), box("p", way)];
  }
  if (turn !== latest) return; // the reader has moved on meanwhile
  show(main, content);
  drawCharts(main);
  for (const link of document.querySelectorAll("header nav a")) {
    link.setAttribute("aria-current", link.hash === route([tab]));
  }
  const heading = main.querySelector("h1");
  document.title = dotted(heading.dataset.title ?? heading.textContent, report.name);
  main.focus({ preventScroll: true });
  if (!returnToPlace()) main.querySelector(".marked")?.scrollIntoView({ block: "nearest" });
}

history.scrollRestoration = "manual";
addEventListener("click", rememberPlace);
addEventListener("beforeunload", rememberPlace);
addEventListener("scroll", () => {
  clearTimeout(settling);
  settling = setTimeout(rememberPlace, SETTLED_MS);
});
addEventListener("hashchange", () => {
  closePlayer();
  navigate();
});
addEventListener("beforeprint", () => {
  rememberPlace();
  unfoldAll(main);
  drawCharts(main);
});
addEventListener("afterprint", navigate);
navigate();
