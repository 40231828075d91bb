// Runs suites of tests on what has been built.
//
//   node scripts/test.js [rust] [package] [browser] [installs]
//
// With none named it runs all but `installs`, which builds the last commit again from nothing.

import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { chromiumPath, firefoxPath } from "./browsers.js";
import { fail, root, succeeds } from "./shell.js";
import { hostEnvironment } from "./toolchain.js";

const env = hostEnvironment();

/** @type {Record<string, () => boolean>} */
const suites = {
  rust: () => succeeds("cargo", ["test", "--quiet"], { stdio: "inherit", env }),
  package: () => nodeTests("tests/package"),
  browser: () => hasChromium() && nodeTests("tests/browser"),
  installs: () => nodeTests("tests/package/installs"),
};

const names = process.argv.length > 2 ? process.argv.slice(2) : ["rust", "package", "browser"];
const unknown = names.find((name) => !Object.hasOwn(suites, name));
if (unknown) fail(`unknown suite "${unknown}"; the suites are ${Object.keys(suites).join(", ")}`);

const failed = names.filter((name) => !suites[name]());
if (failed.length > 0) fail(`these suites failed: ${failed.join(", ")}`);
if (names.includes("browser") && !firefoxPath()) console.log("Skipped: the tests in Firefox, since there is none");
console.log(`These suites passed: ${names.join(", ")}`);

/** @param {string} folder */
function nodeTests(folder) {
  const files = readdirSync(join(root, folder)).filter((name) => name.endsWith(".test.js"));
  const args = [
    "--test",
    "--test-reporter=spec",
    `--test-concurrency=${availableParallelism()}`,
    ...files.map((name) => join(folder, name)),
  ];
  return succeeds(process.execPath, args, { stdio: "inherit", env });
}

function hasChromium() {
  try {
    env.CHROMIUM = chromiumPath();
    return true;
  } catch (error) {
    console.error(`error: ${/** @type {Error} */ (error).message}`);
    return false;
  }
}
