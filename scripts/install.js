// Installs the npm dependencies if the lock file has changed since they were installed. It imports none of them.

import { unlessFresh } from "./fresh.js";
import { fail, run } from "./shell.js";

const npm = process.env.npm_execpath ?? fail("run this through npm, as `npm run build`");

await unlessFresh({ name: "dependencies", inputs: ["package-lock.json"], outputs: ["node_modules"] }, () => {
  // Without --ignore-scripts, npm would run `prepare` and so build twice.
  run(process.execPath, [
    npm,
    "ci",
    "--ignore-scripts",
    "--include=dev",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
  ]);
});
