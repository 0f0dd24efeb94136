// Numbers and lists as the page prints them.

import { present } from "base/dom.js";

const NONE = "none";
const DISTANCE = new Intl.NumberFormat("en", {
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
});
const WHOLE = new Intl.NumberFormat("en");

export const whole = (value) => (value == null ? NONE : WHOLE.format(value));
export const score = (value) => (value == null ? NONE : value.toFixed(3));
export const distance = (value) => DISTANCE.format(value);
export const counted = (count, one, many = `${one}s`) =>
  `${whole(count)} ${count === 1 ? one : many}`;
export const dotted = (...parts) => present(parts).join(" · ");
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);
export const distinct = (values) => [...new Set(values)];

export function minutes(seconds) {
  const rounded = Math.round(seconds);
  return `${Math.floor(rounded / 60)}:${String(rounded % 60).padStart(2, "0")}`;
}
