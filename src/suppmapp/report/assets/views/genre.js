// How well genres are told apart, and which are confused.

import { recall, remember } from "base/address.js";
import { meterColumn, scoreColumn, table } from "base/controls.js";
import { box, glossary, html, note, section, show } from "base/dom.js";
import { counted, whole } from "base/words.js";
import { bestGenreModel, pieceLink, pieces, report } from "model/report.js";
import { group } from "vendor/libraries.js";

const { genres } = report.genre;
const models = [...report.genre.models].sort((a, b) => b.balanced_accuracy - a.balanced_accuracy);
const modelName = (model) => `${model.representation}, ${model.classifier}`;
const MOST_BESIDE = 4; // genres whose matrix fits beside the scores
const TERMS = [
  ["style", "Harmony, melody, rhythm and texture, with the structure."],
  ["structure", "How much, and after how long, the piece resembles itself."],
  ["mapp", "Where the repeats lie, and how long they are."],
  ["baseline", "Knows only the commonest genre (majority), or the length of the piece."],
  ["logistic", "Logistic regression."],
  ["rbf, poly", "Support vector machines, with a Gaussian or a cubic kernel."],
];

export function genreSection() {
  const refusal = report.refusals.genre;
  if (refusal) return section("Genre was not classified", box("p", refusal));
  if (!bestGenreModel) return null;
  const chosen = () => models.find((one) => modelName(one) === recall("model")) ?? bestGenreModel;
  const matrix = box("div", confusionMatrix(chosen()));
  function onchange({ target }) {
    remember("model", modelName(models[target.selectedIndex]));
    show(matrix, confusionMatrix(chosen()));
  }
  const options = models.map((model) =>
    html("option", { selected: model === chosen() || null }, modelName(model)),
  );
  const columns = [
    ["Features, classifier", modelName],
    meterColumn("Balanced accuracy", "balanced_accuracy"),
    scoreColumn("Accuracy", "accuracy"),
  ];
  const select = html("select", { onchange, "aria-label": "Classifier" }, options);
  return section(
    "Genre",
    note(
      "Each piece is predicted by a classifier that did not learn from it",
      bestGenreModel.split === "grouped" ? " or from its versions. " : ". ",
      "Accuracy is the share predicted rightly. Balanced accuracy gives every genre the same weight.",
    ),
    box(
      genres.length > MOST_BESIDE ? "div.upright" : "div.wide",
      box("div.narrow", table("models", columns, models), glossary(...TERMS)),
      box("div", box("h3", "Confusion matrix"), box("p", select), matrix),
    ),
  );
}

function confusionMatrix({ predicted }) {
  const listed = box("div", box("small.actions", "Choose a cell to list its pieces."));
  const byGenre = group(
    pieces.filter((piece) => predicted[piece.place] != null),
    (piece) => piece.genre,
  );
  function cell(genre, guess, code) {
    const members = byGenre.get(genre);
    const found = members.filter((piece) => predicted[piece.place] === code);
    const title = `${genre || "Unlabelled"}, predicted as ${guess}`;
    const list = () =>
      show(
        listed,
        table(
          "cell.rows",
          [[`${title}: ${counted(found.length, "piece")}`, (one) => pieceLink(one)]],
          found,
          8,
        ),
      );
    function onclick() {
      remember("cell", title);
      list();
    }
    if (recall("cell") === title) list();
    const style = `--share:${found.length / members.length}`;
    return box("td", html("button", { style, onclick, title }, whole(found.length)));
  }
  const row = (genre) =>
    box(
      "tr",
      box("th", genre || "(no label)"),
      genres.map((guess, code) => cell(genre, guess, code)),
    );
  const corner = box("th.unbroken", box("div", "predicted →"), "labelled ↓");
  const head = box(
    "tr",
    corner,
    genres.map((genre) => box("th", genre)),
  );
  const rows = [...genres, ""].filter((genre) => byGenre.has(genre)).map(row);
  return [box("div.scroll", box("table.confusion", head, rows)), listed];
}
