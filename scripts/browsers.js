// Finds the browsers that the tests and the benchmark drive.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The full path of the browser that CHROMIUM names, or else of the first Chromium or Chrome on PATH. */
export function chromiumPath() {
  const names = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome.exe"];
  const applications = ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
  const found = find("CHROMIUM", [...names, ...applications]);
  if (found) return found;
  throw new Error(
    "the browser tests need Chromium or Chrome: put one on PATH (on Debian, `apt install chromium`), or set CHROMIUM to its path",
  );
}

/** The full path of the browser that FIREFOX names, or else of the first Firefox on PATH, if there is one. */
export function firefoxPath() {
  return find("FIREFOX", ["firefox-esr", "firefox", "firefox.exe", "/Applications/Firefox.app/Contents/MacOS/firefox"]);
}

/**
 * @param {string} variable It names the program, if it is set.
 * @param {string[]} programs Otherwise the first of these is taken that exists. Each is a path, or a name on PATH.
 */
function find(variable, programs) {
  const { [variable]: named, PATH = "" } = process.env;
  const places = (/** @type {string} */ name) =>
    /[\\/]/.test(name) ? [name] : PATH.split(delimiter).map((folder) => join(folder, name));
  const found = (named ? [named] : programs).flatMap(places).find(existsSync);
  if (named && !found) throw new Error(`${variable} names ${named}, which does not exist`);
  return found;
}
