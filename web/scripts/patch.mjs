// Changes to generated and installed code as it is bundled. Each fails the build once its target is gone.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";

export function replace(source, part, by) {
  const changed = source.replace(part, by);
  if (changed === source) throw new Error(`a bundled file no longer has: ${part}`);
  return changed;
}

/** For plugins and for writing HTML, or else replaced in src/markdown/parse.ts. */
const UNUSED_METHODS = `at after use enable enableOnly disable attrJoin render parseInline renderInline
  validateLink normalizeLink normalizeLinkText`.split(/\s+/);

/** What markdown-it has beyond a parser with the default rules, each with what takes its place. */
const UNUSED = [
  [/\["(linkify|replacements|smartquotes)", [\w$]+\],/g, ""],
  [/^default_rules\.(?=\w+ = )/gm, "var unused_"],
  [/new (Renderer|LinkifyIt)\(\)|(?<="utils",\s*)utils_exports/g, "undefined"],
  [/^_defineProperty\(MarkdownIt, .*/gm, ""],
  [/^\tzero: \{.*?(?=^\};)/ms, ""],
  ["callable(MarkdownIt)", "MarkdownIt"],
  ...UNUSED_METHODS.map((name) => [new RegExp(`^\\t${name}\\(.*?^\\t\\}`, "gms"), ""]),
];

/** markdown-it as a parser alone, at 13 KB gzipped where all of it is 43. */
export const leanMarkdown = {
  name: "lean-markdown",
  setup(bundler) {
    bundler.onResolve({ filter: /^(entities|linkify-it|mdurl|punycode\.js|uc\.micro)$/ }, () => ({
      path: resolve("src/markdown/dependencies.ts"),
    }));
    bundler.onLoad({ filter: /markdown-it\.mjs$/ }, ({ path }) => ({
      contents: UNUSED.reduce((source, [part, by]) => replace(source, part, by), readFileSync(path, "utf8")),
    }));
  },
};
