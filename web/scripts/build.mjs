// Builds dist/ (the npm package) and dist/site/ (the same modules and the playground, for the server).
//
// weft.js is built alone, so that a page needs one script and the engine for its first paint. Every other
// module imports it as "weft-ui", as an application would.

import { execSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import ranks from "gpt-tokenizer/bpeRanks/o200k_base";
import { minify } from "terser";
import { buildCanvas } from "./build-canvas.mjs";
import { leanMarkdown } from "./patch.mjs";

process.chdir(`${import.meta.dirname}/..`);

const common = { bundle: true, format: "esm", minify: true, target: "es2023", logLevel: "warning" };

const cssAsText = {
  name: "css-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]web[\\/]src[\\/].*\.css$/ }, async ({ path }) => {
      const { outputFiles } = await build({
        entryPoints: [path],
        logOverride: { "css-syntax-error": "error" },
        bundle: true,
        minify: true,
        write: false,
      });
      return { contents: outputFiles[0].text.trim(), loader: "text" };
    });
  },
};

const siblings = {
  name: "siblings",
  setup(bundler) {
    bundler.onResolve({ filter: /^weft-ui$/ }, () => ({ path: "./weft.js", external: true }));
    bundler.onResolve({ filter: /^\.\/extended\/index\.ts$/ }, () => ({ path: "./extended.js", external: true }));
    bundler.onResolve({ filter: /^\.\.\/generated\/engine_deferred/ }, () => ({
      path: "./deferred.js",
      external: true,
    }));
  },
};

const bundle = (entryPoints, outdir, options) =>
  build({
    ...common,
    entryPoints,
    outdir,
    plugins: [cssAsText, siblings, leanMarkdown],
    chunkNames: "[name]-[hash]",
    legalComments: "linked",
    ...options,
  });

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  bundle({ weft: "src/index.ts" }, "dist/site"),
  bundle({ deferred: "generated/engine_deferred.js" }, "dist/site"),
  bundle({ compiler: "src/compiler.ts" }, "dist/site"),
  bundle({ chat: "src/chat/index.ts" }, "dist/site"),
  bundle({ extended: "src/extended/index.ts" }, "dist/site", { splitting: true }),
]);
// Every page waits for this file, and Terser makes it 1 KB smaller gzipped than esbuild alone does.
const { code } = await minify(readFileSync("dist/site/weft.js", "utf8"), {
  module: true,
  ecma: 2022,
  compress: { passes: 2 },
});
writeFileSync("dist/site/weft.js", code);
for (const name of existsSync("generated") ? readdirSync("generated") : []) {
  if (name.endsWith(".wasm")) cpSync(`generated/${name}`, `dist/site/${name}`);
}
for (const name of readdirSync("dist/site")) cpSync(`dist/site/${name}`, `dist/${name}`);
await bundle({ react: "src/react.ts", theme: "src/theme.ts" }, "dist", { external: ["react", "react-dom"] });
// Node gets the WebAssembly inside the module, which survives any bundler. Edge runtimes must import it.
const loaded = (name, options) => bundle({ [`compiler-${name}`]: "src/compiler-loaded.ts" }, "dist", options);
const imports = (path) => ({
  name: "wasm",
  setup: (bundler) => bundler.onResolve({ filter: /\.wasm$/ }, () => ({ path, external: true })),
});
await loaded("node", { platform: "node", loader: { ".wasm": "binary" } });
await loaded("workerd", { plugins: [imports("./compiler_bg.wasm")] });
await loaded("edge-light", { plugins: [imports("./compiler_bg.wasm?module")] });
cpSync("generated/compiler.d.ts", "dist/generated/compiler.d.ts");
cpSync("../LICENSE", "dist/LICENSE");
execSync("tsc -p tsconfig.package.json", { stdio: "inherit" });

await buildCanvas({ bundle, common, cssAsText });

// playground/main.ts becomes playground.js, and the style sheets it imports playground.css.
if (existsSync("playground/main.ts")) {
  await bundle({ playground: "playground/main.ts" }, "dist/site", { splitting: true, loader: { ".txt": "text" } });
  cpSync("playground/index.html", "dist/site/index.html");
  writeFileSync("dist/site/o200k.bin", gzipSync(JSON.stringify(ranks)));
}
