// Colours for source. The five formats have the same few kinds of word, so one rule set serves them all.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const WORDS: [RegExp, string | null][] = [
  [/^"(?:[^"\\]|\\.)*"(?=\s*:)/, "propertyName"],
  [/^"(?:[^"\\]|\\.)*"?/, "string"],
  [/^<\/?[\w-]+/, "typeName"],
  [/^\$[\w/]*/, "atom"],
  [/^-?\d[\d.]*|^(?:true|false|null)\b/, "number"],
  [/^[!?][a-z]\w*|^(?:for|_template)\b/, "keyword"],
  [/^\w+(?=[:=]\S|: )/, "propertyName"],
  [/^[A-Z]\w*/, "typeName"],
  [/^[\p{L}\w]+/u, null],
  [/^[()[\]{},=:>|]/, "punctuation"],
];

/** In Outline, whose cells have no quotes. */
const TABLE_ROW = /^ +[^"$|]*\|/;

/** With `tagged`, what stands outside a block is prose. */
export function language(tagged: boolean) {
  const parser = StreamLanguage.define({
    startState: () => ({ inside: !tagged }),
    token(stream, state) {
      if (stream.match(/^<\/?(?:a2ui(?:-json)?|ui)>/)) {
        state.inside = !stream.current().startsWith("</");
        return "comment";
      }
      if (!state.inside && stream.match(/^.[^<]*/)) return "comment";
      if (TABLE_ROW.test(stream.string) && stream.match(/^[^|]+/))
        return /^[-\d. ]+$/.test(stream.current()) ? "number" : "string";
      for (const [pattern, kind] of WORDS) if (stream.match(pattern)) return kind;
      stream.next();
      return null;
    },
  });
  const style = HighlightStyle.define([
    { tag: [tags.typeName, tags.keyword], color: "var(--accent)" },
    { tag: tags.string, color: "var(--green)" },
    { tag: tags.number, color: "var(--amber)" },
    { tag: tags.atom, color: "var(--blue)" },
    { tag: [tags.comment, tags.punctuation, tags.propertyName], color: "var(--muted)" },
  ]);
  return [parser, syntaxHighlighting(style)];
}
