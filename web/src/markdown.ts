// Draws the engine's Markdown tree. Elements are reused, so a selection survives while text streams in.

import { h, rewrite, setAttribute, setText } from "./dom.ts";
import { type MarkdownElement, type MarkdownNode, markdown } from "./engine.ts";
import { noteHeading } from "./headings.ts";
import { drawMedia, type MediaContext } from "./media.ts";

/** Most text has none of this, and need not cross to the engine. */
const MARKUP = /[*_`~[<\\&\n]|^(#{1,6}|[-+]|\d+[.)]) +\S|^> /;

/** Makes `text` the content of `container`, which should have the class `text`. */
export function drawMarkdown(container: Element, text: string, context: MediaContext): void {
  // A lone `*` is an empty list to Markdown and `****` a rule, but their reader means stars.
  const [first, ...rest] = MARKUP.test(text) && !/^[-*_\s]*$/.test(text) ? markdown(text) : [];
  // An opening paragraph has no element, so it stays the same nodes as plain text grows into a document.
  const lead = typeof first === "object" && first.tag === "p";
  if (first) fill(container, lead ? [...(first.children ?? []), ...rest] : [first, ...rest], context);
  else setText(container, text);
  container.classList.toggle("lead", lead);
}

function fill(parent: Element, nodes: MarkdownNode[] = [], context: MediaContext): void {
  let cursor: ChildNode | null = parent.firstChild;
  for (const node of nodes) {
    const drawn = draw(node, cursor, context);
    if (!cursor) parent.append(drawn);
    else if (drawn !== cursor) cursor.replaceWith(drawn);
    cursor = drawn.nextSibling;
  }
  while (cursor?.nextSibling) cursor.nextSibling.remove();
  cursor?.remove();
}

function draw(node: MarkdownNode, old: ChildNode | null, context: MediaContext): ChildNode {
  if (typeof node === "string") {
    if (!(old instanceof Text)) return new Text(node);
    rewrite(old, node);
    return old;
  }
  const tag = node.tag === "media" ? "span" : node.tag;
  const element = old instanceof HTMLElement && old.localName === tag ? old : h(tag);
  if (node.tag === "media") {
    element.className = "media inline";
    drawMedia(element, { kind: "image", url: node.url, description: node.alt }, context);
    return element;
  }
  if (element !== old && /^h\d/.test(tag)) noteHeading();
  for (const [name, value] of Object.entries(attributes(node))) setAttribute(element, name, value);
  fill(element, node.children, context);
  return element;
}

function attributes(node: MarkdownElement): Record<string, string | number | undefined> {
  switch (node.tag) {
    case "a":
      return { href: node.href, title: node.href, target: "_blank", rel: "noopener noreferrer" };
    case "ol":
      return { start: node.start };
    case "li":
      return { "data-checked": node.checked?.toString() };
    case "th":
    case "td":
      return { "data-align": node.align };
    // These scroll sideways, which must work by keyboard too.
    case "pre":
    case "table":
      return { tabindex: 0 };
    default:
      return {};
  }
}
