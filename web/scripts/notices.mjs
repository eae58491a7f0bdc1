// Prints the licence files of the packages that the named folders import. scripts/notices runs this.

import { readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";
import { leanMarkdown } from "./patch.mjs";

process.chdir(`${import.meta.dirname}/..`);

const { metafile } = await build({
  absWorkingDir: process.cwd(),
  entryPoints: process.argv.slice(2).map((folder) => `${folder}/**/*.ts`),
  bundle: true,
  format: "esm",
  splitting: true,
  outdir: "dist",
  write: false,
  metafile: true,
  // No engine need be built to ask this.
  external: ["weft-ui", "react", "react-dom", "../generated/*"],
  loader: { ".css": "empty", ".txt": "empty" },
  plugins: [leanMarkdown],
});

const bundled = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const folders = new Set(bundled.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
for (const folder of [...folders].sort()) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, and has no licence file`);
  console.log(`${"-".repeat(80)}\n${name} ${version} (${license})\n`);
  for (const file of files) console.log(readFileSync(`${folder}/${file}`, "utf8"));
}
