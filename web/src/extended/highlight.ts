// Colours code with Prism's grammars. Loaded when code first names its language.

import bash from "refractor/bash";
import c from "refractor/c";
import { refractor } from "refractor/core";
import cpp from "refractor/cpp";
import css from "refractor/css";
import diff from "refractor/diff";
import go from "refractor/go";
import java from "refractor/java";
import javascript from "refractor/javascript";
import json from "refractor/json";
import markup from "refractor/markup";
import python from "refractor/python";
import rust from "refractor/rust";
import sql from "refractor/sql";
import typescript from "refractor/typescript";
import yaml from "refractor/yaml";
import { h } from "weft-ui";

// biome-ignore format: a list
const GRAMMARS = [bash, c, cpp, css, diff, go, java, javascript, json, markup, python, rust, sql, typescript, yaml];
for (const grammar of GRAMMARS) refractor.register(grammar);
refractor.alias({ javascript: "jsx", typescript: "tsx", rust: "rs", cpp: "c++" });

type Token = ReturnType<typeof refractor.highlight>["children"][number];

export function highlight(code: string, language: string): (Node | string)[] {
  const name = language.toLowerCase();
  return refractor.listLanguages().includes(name) ? refractor.highlight(code, name).children.map(draw) : [code];
}

function draw(token: Token): Node | string {
  if (token.type !== "element") return token.type === "text" ? token.value : "";
  return h("span", { "data-token": (token.properties.className as string[]).join(" ") }, ...token.children.map(draw));
}
