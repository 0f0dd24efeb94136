// The groups of versions, and how they compare with the labelled works.

import { paged } from "base/controls.js";
import { box, note, section } from "base/dom.js";
import { counted, distinct, whole } from "base/words.js";
import { formStrip } from "charts/form.js";
import { byWork, judge, methodNames, pairLink, pieceLink, pieces, report } from "model/report.js";
import { max } from "vendor/libraries.js";

// Without a verdict, they are the pairs that are each other's nearest by the first method.
export const groups = (judge ? report.groups : (report.matches[methodNames[0]] ?? [])).map(
  (places) => places.map((place) => pieces[place]),
);

// How a group differs from the `work` column: "" if it agrees, and null if the labels cannot tell.
function faultOf(members) {
  const labelled = members.filter((piece) => piece.work);
  const works = distinct(labelled.map((piece) => piece.work));
  if (works.length > 1) return `Joins ${works.length} labelled works`;
  const lacking = (judge && byWork.get(works[0])?.filter((one) => !members.includes(one))) || [];
  if (lacking.length) {
    const such = lacking.length > 1 ? ", such as " : ": ";
    return [
      `Lacks ${counted(lacking.length, "labelled version")}${such}`,
      pairLink(labelled[0], lacking[0]),
    ];
  }
  return labelled.length > 1 ? "" : null;
}

function groupCard(members) {
  const [first, second] = members;
  const shared = (key) => members.every((piece) => piece[key] === first[key]) && first[key];
  // Lengths in frames and in beats cannot be compared, so such strips are all one length.
  const comparable = distinct(members.map((piece) => piece.grid === "frames")).length === 1;
  const longest = comparable ? max(members, (piece) => piece.steps) : undefined;
  const member = (piece) => box("div.member", pieceLink(piece), formStrip(piece, longest));
  const fault = faultOf(members);
  return box(
    "div.card",
    box("h3", shared("title") || shared("work") || counted(members.length, "piece")),
    fault && box("small.wrong", "✗ ", fault),
    paged(`group.${first.place}.${second.place}`, members, 5, box("div"), member),
    box(
      "small.actions",
      pairLink(first, second, members.length > 2 ? "Compare the first two" : "Compare"),
    ),
  );
}

function agreementWords() {
  const judged = groups.map(faultOf).filter((fault) => fault != null);
  const right = judged.filter((fault) => !fault).length;
  const others = groups.length - judged.length;
  return [
    judged.length > 0 &&
      `${whole(right)} of ${whole(judged.length)} agree with the labelled works. `,
    byWork.size > 0 &&
      others > 0 &&
      `${counted(others, "group has", "groups have")} too few labels to be judged. `,
  ];
}

export function groupsSection() {
  return section(
    judge ? "Versions" : "Matching pairs",
    note(agreementWords(), report.hasForm && "Each strip is a piece’s form."),
    paged("groups", groups, 6, box("div.grid.cards"), groupCard),
  );
}
