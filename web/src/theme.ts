// "weft-ui/theme": reads a theme from the tokens of a DESIGN.md file.

import { parse } from "yaml";

/** Values for the `--weft-*` custom properties. */
export type Theme = Record<`--weft-${string}`, string>;

/** For each of our tokens, the design tokens that can give it, best first. */
const SOURCES: Record<string, string[]> = {
  accent: ["components.button-primary.backgroundColor", "colors.accent", "colors.primary"],
  surface: ["components.card.backgroundColor", "colors.surface", "colors.background"],
  text: ["components.card.textColor", "colors.on-surface", "colors.on-background", "colors.text"],
  muted: ["colors.on-surface-variant"],
  border: ["colors.outline-variant", "colors.border"],
  danger: ["colors.error", "colors.danger"],
  warning: ["colors.warning"],
  success: ["colors.success"],
  info: ["colors.info"],
  radius: ["rounded.md", "rounded.DEFAULT", "rounded.sm"],
  font: ["typography.body-md.fontFamily", "typography.body.fontFamily", "typography.body-lg.fontFamily"],
  "font-size": ["typography.body-md.fontSize", "typography.body.fontSize"],
};

/** Throws if the file has no YAML tokens, or if one that is used is empty or refers to nothing. */
export function themeFromDesign(markdown: string): Theme {
  const design = readTokens(markdown);
  const first = (paths: string[]) => paths.map((path) => resolve(design, path)).find((value) => value !== undefined);
  const theme: Theme = {};
  for (const [name, paths] of Object.entries(SOURCES)) {
    const value = first(paths);
    if (value !== undefined) theme[`--weft-${name}`] = value;
  }
  const { "--weft-font": font, "--weft-surface": surface, "--weft-text": text } = theme;
  if (font && !font.includes(",")) theme["--weft-font"] = `${JSON.stringify(font)}, system-ui, sans-serif`;
  // Half a pair would be unreadable in one of the two colour schemes.
  if (surface && !text) theme["--weft-text"] = opposite(surface);
  if (text && !surface) theme["--weft-surface"] = opposite(text);
  return theme;
}

/** Sets a theme on a view, or on any element above views. */
export function applyTheme(element: HTMLElement, theme: Theme): void {
  for (const name of [...element.style]) if (name.startsWith("--weft-")) element.style.removeProperty(name);
  for (const [name, value] of Object.entries(theme)) element.style.setProperty(name, value);
}

function opposite(colour: string): string {
  return `lch(from ${colour} clamp(8, (50 - l) * 1000, 98) 0 0)`;
}

/** Tokens stand in the front matter, in fenced `yaml` blocks, or in both. */
function readTokens(markdown: string): object {
  const text = markdown.replaceAll("\r\n", "\n").trimStart();
  const blocks = [/^---[ \t]*\n(.*?)\n---/s.exec(text), ...text.matchAll(/^```ya?ml[ \t]*\n(.*?)^```/gms)];
  const design = Object.assign({}, ...blocks.map((block) => parse(block?.[1] ?? "")));
  if (!design.colors && !design.typography && !design.rounded && !design.components) {
    throw new Error("This DESIGN.md has no tokens: expected colors, typography, rounded or components in YAML");
  }
  return design;
}

function resolve(design: object, path: string, trail: string[] = []): string | undefined {
  if (trail.includes(path)) throw new Error(`DESIGN.md: ${[...trail, path].join(" -> ")} is a circle of references`);
  const value = path.split(".").reduce<unknown>((group, key) => (group as Record<string, unknown>)?.[key], design);
  if (value === null) throw new Error(`DESIGN.md: ${path} is empty; in YAML a colour with # needs quotes`);
  if (typeof value !== "string" && typeof value !== "number") {
    if (trail.length > 0) throw new Error(`DESIGN.md: ${trail.at(-1)} refers to {${path}}, which has no value`);
    return undefined;
  }
  if (typeof value === "number") return `${value}px`;
  const reference = /^\{(.+)\}$/.exec(value)?.[1];
  return reference ? resolve(design, reference, [...trail, path]) : value;
}
