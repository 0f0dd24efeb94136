// Finding pieces by what people type.

import { recall, remember } from "base/address.js";
import { html } from "base/dom.js";
import { dotted } from "base/words.js";
import { pieces } from "model/report.js";

// Letters that Unicode does not split into a plain one and an accent.
// prettier-ignore
const SPELLINGS = {
  ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th",
  "&": " and ", "♭": "b", "♯": "#",
};

// Without case, accents or punctuation, so that "lodz" finds "Łódź" and "aint" finds "Ain’t".
const plain = (words) =>
  words
    .replace(/['’‘`´ʼ]/g, "")
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[^a-z]/gu, (letter) => SPELLINGS[letter] ?? letter)
    .replace(/[^\p{L}\p{N}#]+/gu, " ")
    .trim();

let texts;

// The pieces that have every word. Those that have the words as typed come first.
export function search(typed) {
  const phrase = plain(typed);
  if (!phrase) return pieces;
  texts ??= pieces.map((one) => ` ${plain(dotted(one.piece, one.title, one.work, one.genre))} `);
  const words = phrase.split(" ");
  const exact = ({ place }) => texts[place].includes(` ${phrase} `);
  return pieces
    .filter(({ place }) => words.every((word) => texts[place].includes(word)))
    .sort((a, b) => exact(b) - exact(a));
}

export const typedSearch = () => recall("search") ?? "";

// Calls `changed` at each keystroke, once `typedSearch` gives the new text.
export function searchBox(changed) {
  function oninput({ target }) {
    remember("search", target.value || null);
    changed();
  }
  const placeholder = "Search titles, ids, works and genres";
  const named = { placeholder, "aria-label": placeholder };
  return html("input", { type: "search", value: typedSearch(), oninput, ...named });
}
