import { type Component, drawMarkdown, h, icon, setAttribute, setText, toText, words } from "weft-ui";
import { fill, part, toRecords } from "./values.ts";

interface Entry {
  title: string;
  text: string;
  time: string;
  tone: string;
}

function makeEntry(): HTMLElement {
  const head = h("div", "entry-head", h("span", "entry-title"), h("span", "caption"));
  return h("li", "entry", h("span", "entry-mark"), h("div", {}, head, h("div", "text")));
}

function drawEntry(item: HTMLElement, entry: Partial<Entry>, context: Parameters<typeof drawMarkdown>[2]): void {
  setText(part(item, ".entry-title"), entry.title);
  setText(part(item, ".caption"), entry.time);
  drawMarkdown(part(item, ".text"), toText(entry.text), context);
}

export const Steps: Component<{ steps: Entry[]; current: number }> = {
  draw(context) {
    const list = h("ol");
    return {
      element: h("div", "steps wide", list),
      control: list,
      update({ steps, current = 0 }) {
        const entries = toRecords<Entry>(steps, "title");
        list.classList.toggle("brief", entries.length <= 5 && entries.every(({ text }) => toText(text).length <= 24));
        fill(list, entries, makeEntry, (item, entry, index) => {
          const [done, mark] = [index + 1 < current, part(item, ".entry-mark")];
          drawEntry(item, entry, context);
          item.classList.toggle("done", done);
          setAttribute(item, "aria-current", index + 1 === current && "step");
          mark.replaceChildren(...(done ? [icon("check"), h("span", "unseen", words.done)] : [String(index + 1)]));
        });
      },
    };
  },
};

export const Timeline: Component<{ items: Entry[] }> = {
  draw(context) {
    const element = h("ol", "timeline wide");
    return {
      element,
      update({ items }) {
        fill(element, toRecords<Entry>(items, "title"), makeEntry, (item, entry) => {
          drawEntry(item, entry, context);
          setAttribute(item, "data-tone", toText(entry.tone) || undefined);
        });
      },
    };
  },
};
