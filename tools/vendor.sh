#!/usr/bin/env bash
# Bundle the parts of other people's libraries that the report uses, with their licences.
# Needs npm. Run it after changing a version or a name below, and commit the result.
set -euo pipefail
vendor="$(cd "$(dirname "$0")/.." && pwd)/src/suppmapp/report/assets/vendor"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"

npm install --silent --prefix . @observablehq/plot@0.6.19 d3@7.9.2 fflate@0.8.4 esbuild@0.28.2
cat >entry.js <<'JS'
export { axisX, axisY, dot, frame, gridY, line, plot, rect, ruleX, text } from "@observablehq/plot";
export { cumsum, greatest, group, hierarchy, least, linkHorizontal, max, median, min, pairs, range,
  scaleLinear, sum, tree } from "d3";
export { unzlibSync } from "fflate";
JS
npx esbuild entry.js --bundle --minify --format=esm --legal-comments=none --log-level=warning \
    --metafile=meta.json --outfile="$vendor/libraries.js"

node --input-type=commonjs - >"$vendor/LICENSES.txt" <<'JS'
const fs = require("fs");
const [{ inputs }] = Object.values(require("./meta.json").outputs);
const used = Object.keys(inputs).filter((path) => inputs[path].bytesInOutput);
const folders = used.map((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
for (const folder of new Set(folders.filter(Boolean).sort())) {
  const { name, version } = require(`./${folder}/package.json`);
  const licence = fs.readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  console.log(`${name} ${version}\n\n${fs.readFileSync(`${folder}/${licence}`, "utf8").trim()}\n\n`);
}
JS
