// Fills dist/ with the bundle, the grammars, and the files that come from the repository's root.

import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { contract, skillInterface } from "./grammar/brief";
import { fence } from "./grammar/fence";

process.chdir(__dirname);
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");

buildSync({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});

for (const grammar of [contract, skillInterface, fence]) {
  writeFileSync(`dist/${grammar.scopeName}.json`, JSON.stringify(grammar));
}

copyFileSync("../../schemas/brief.schema.json", "dist/brief.schema.json");
copyFileSync("../../LICENSE", "dist/LICENSE");
