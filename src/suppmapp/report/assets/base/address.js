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

export const rememberPlace = () => history.replaceState({ scroll: scrollY }, "");
export const recallPlace = () => history.state?.scroll;
