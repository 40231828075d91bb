// Bundles the package's entry, its types and the command into dist beside the wasm.

import { chmodSync, copyFileSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINDINGS, WASM } from "./build-wasm.js";
import { unlessFresh } from "./fresh.js";
import { fail, root, run } from "./shell.js";

const dist = join(root, "dist");
const DECODER = "@exodus/bytes/encoding-browser";

export async function buildPackage() {
  const shared = ["web/package", "scripts/build-package.js", "package.json", "package-lock.json"];
  const outputs = ["dist/index.js", "dist/throughline.cjs", "dist/throughline.wasm"];
  await unlessFresh({ name: "package", inputs: [...shared, "web/command", BINDINGS], outputs }, bundleCode);
  const inputs = [...shared, "build/wasm/throughline.d.ts"];
  await unlessFresh({ name: "types", inputs, outputs: ["dist/index.d.ts"] }, bundleTypes);
}

async function bundleCode() {
  mkdirSync(dist, { recursive: true });
  copyFileSync(join(root, WASM), join(dist, "throughline.wasm"));

  const modules = [
    ...(await bundle("web/package/index.ts", "index.js", "neutral", "esm")),
    // Node starts CommonJS sooner than an ES module.
    ...(await bundle("web/command/main.ts", "throughline.cjs", "node", "cjs")),
  ];
  chmodSync(join(dist, "throughline.cjs"), 0o755);
  writeFileSync(join(dist, "licenses.txt"), licensesOf(modules));
}

/**
 * @param {string} input
 * @param {string} file
 * @param {"neutral" | "node"} platform
 * @param {"esm" | "cjs"} format
 * @returns {Promise<string[]>} The paths of the modules that went in.
 */
async function bundle(input, file, platform, format) {
  const { build } = await import("rolldown");
  const { replacePlugin } = await import("rolldown/plugins");
  const { output } = await build({
    cwd: root,
    input,
    platform,
    // For Node it would take a version that holds the tables of every legacy encoding.
    resolve: { alias: { [`${DECODER}.js`]: join(root, "node_modules", `${DECODER}.browser.js`) } },
    plugins: [replacePlugin({ [`../../${WASM}`]: "./throughline.wasm" }, { delimiters: ["", ""] })],
    output: {
      dir: dist,
      entryFileNames: file,
      chunkFileNames: "throughline-[name].cjs",
      format,
      comments: { jsdoc: false },
    },
  });
  return output.flatMap((chunk) => (chunk.type === "chunk" ? chunk.moduleIds : []));
}

/** @param {string[]} modules */
function licensesOf(modules) {
  const names = modules.flatMap((path) => /node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+)/.exec(path)?.[1] ?? []);
  const notices = [...new Set(names)].sort().map((name) => {
    const folder = join(root, "node_modules", name);
    const file = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    const { license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    return `# ${name}\n\n${file ? readFileSync(join(folder, file), "utf8").trim() : license}\n`;
  });
  return ["The scripts in this folder hold code from these packages.\n", ...notices].join("\n");
}

/** Keeps only the declarations that the entry reaches, so that the analysis's own types are not published. */
async function bundleTypes() {
  const types = join(root, "build/types");
  rmSync(types, { recursive: true, force: true });
  run(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "web/package/tsconfig.types.json"]);
  mkdirSync(join(types, "build/wasm"), { recursive: true });
  copyFileSync(join(root, "build/wasm/throughline.d.ts"), join(types, "build/wasm/throughline.d.ts"));

  const { Extractor, ExtractorConfig } = await import("@microsoft/api-extractor");
  const entry = join(types, "web/package/index.d.ts");
  const config = ExtractorConfig.prepare({
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: entry,
      compiler: {
        overrideTsconfig: { files: [entry], compilerOptions: { lib: ["esnext"], types: [], skipLibCheck: true } },
      },
      dtsRollup: { enabled: true, untrimmedFilePath: join(dist, "index.d.ts") },
      newlineKind: "lf",
    },
    configObjectFullPath: undefined,
    packageJsonFullPath: join(root, "package.json"),
  });
  const { succeeded } = Extractor.invoke(config, {
    messageCallback: (message) => (message.handled = message.logLevel === "info"),
  });
  if (!succeeded) fail("the types could not be bundled");
}
