// The address holds the view and every choice made in it: #/view/part/part?key=value.

function split() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return [path, new URLSearchParams(query)];
}

function joined(path, choices) {
  const query = String(new URLSearchParams(choices));
  return `#/${path}${query && "?"}${query}`;
}

export const route = (parts, choices = {}) =>
  joined(parts.map(encodeURIComponent).join("/"), choices);

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // typed by hand, with a bare %
  }
}

export const addressParts = () => split()[0].split("/").map(decoded);
export const recall = (key) => split()[1].get(key);

// Null forgets the choice. No step is added to the history, so Back leaves the view.
export function remember(key, value) {
  const [path, choices] = split();
  if (value == null) choices.delete(key);
  else choices.set(key, value);
  history.replaceState(history.state, "", joined(path, choices));
}

let scrolled; // the path of the view that is on the page

// After Back, the address changes a moment before the page does. That is no time to remember.
export function rememberPlace() {
  if (split()[0] === scrolled) history.replaceState({ scroll: scrollY }, "");
}

// Scrolls a view that has just been put on the page. Returns whether it has been seen before.
export function returnToPlace() {
  [scrolled] = split();
  scrollTo(0, history.state?.scroll ?? 0);
  return history.state != null;
}
