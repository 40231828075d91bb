// Builds the wasm, then the package in dist and the site in dist/site. It skips what is fresh and installs nothing.
//
//   node scripts/build.js [--quick] [--names] [wasm | package | site]
//
// It stops after the step that is named. THROUGHLINE_QUICK=1 stands for --quick in `npm start` and `npm test`.

import { parseArgs } from "node:util";
import { buildPackage } from "./build-package.js";
import { buildWasm } from "./build-wasm.js";
import { unlessFresh } from "./fresh.js";
import { fail, run } from "./shell.js";

const { values, positionals } = parseArgs({
  options: { quick: { type: "boolean", default: Boolean(process.env.THROUGHLINE_QUICK) }, names: { type: "boolean" } },
  allowPositionals: true,
});
const { quick, names = quick } = values;
const steps = { wasm: () => buildWasm({ quick, names }), package: buildPackage, site: buildSite };
const [last = "site"] = positionals;
if (!Object.hasOwn(steps, last)) fail(`unknown step "${last}"; the steps are ${Object.keys(steps).join(", ")}`);

for (const [name, step] of Object.entries(steps)) {
  await step();
  if (name === last) break;
}

async function buildSite() {
  const inputs = ["web/page", "web/package", "build/wasm", "package-lock.json"];
  await unlessFresh({ name: "site", inputs, outputs: ["dist/site/index.html"] }, () => {
    const config = ["--config", "web/page/vite.config.ts", "--logLevel", "warn"];
    run(process.execPath, ["node_modules/vite/bin/vite.js", "build", ...config]);
  });
}
