// The passes that the page offers. The compiler asks for a line here for each one that the package has.

import type { Pass } from "../package/engine.ts";

/** What each pass does, in the order of the menu. */
export const PASS_SUMMARIES: Record<Pass, string> = {
  inline: "Puts functions' bodies in place of their calls",
  "promote-vars": "Turns variables into values",
  "remove-dead": "Removes what affects no output",
  robustness: "Clamps indices, as WebGPU must",
};

export const PASSES = Object.keys(PASS_SUMMARIES) as Pass[];
