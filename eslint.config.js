import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["build", "dist", "**/target", "tests/**/*.ts"]),
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { globals: globals.node } },
  // These hand functions to a browser to run.
  { files: ["tests/**/*.js", "scripts/bench/page.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["web/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
);
