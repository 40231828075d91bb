// Builds the wasm, then the package in dist and the site in dist/site. It skips what is fresh and installs nothing.
//
//   node scripts/build.js [--quick] [wasm] [package] [site]
//
// THROUGHLINE_QUICK=1 stands for --quick where npm cannot pass it on, as in `npm start` and `npm test`.

import { parseArgs } from "node:util";
import { buildWasm } from "./build-wasm.js";

const { values } = parseArgs({
  options: { quick: { type: "boolean", default: Boolean(process.env.THROUGHLINE_QUICK) } },
  allowPositionals: true,
});

await buildWasm(values.quick);
