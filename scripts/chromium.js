// Finds the browser that the tests and the benchmark drive.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome.exe"];
const APPLICATIONS = ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

/** The full path of the browser that CHROMIUM names, or else of the first Chromium or Chrome on PATH. */
export function chromiumPath() {
  const { CHROMIUM, PATH = "" } = process.env;
  const onPath = (/** @type {string} */ name) => PATH.split(delimiter).map((folder) => join(folder, name));
  const found = (CHROMIUM ? [...onPath(CHROMIUM), CHROMIUM] : [...NAMES.flatMap(onPath), ...APPLICATIONS]).find(
    existsSync,
  );
  if (found) return found;
  throw new Error(
    CHROMIUM
      ? `CHROMIUM names ${CHROMIUM}, which does not exist`
      : "the browser tests need Chromium or Chrome: put one on PATH (on Debian, `apt install chromium`), or set CHROMIUM to its path",
  );
}
