import { arrange } from "../arrange.ts";
import type { Child, ChildList, Component, Context } from "../component.ts";
import { h, setAttribute } from "../dom.ts";

interface StackProps {
  children: ChildList;
  justify: string;
  align: string;
  direction: string;
}

/** A long vertical stack is cut into pages of this many children, which the browser skips while out of sight. */
const PAGE = 40;

function stack(className: string): Component<StackProps> {
  return {
    draw(context) {
      const element = h("div", className);
      const pages: HTMLElement[] = [];
      return {
        element,
        update({ children, justify, align, direction }) {
          const sideways = direction === "horizontal";
          if (className === "list") {
            element.classList.toggle("column", !sideways);
            element.classList.toggle("reel", sideways);
            setAttribute(element, "tabindex", element.matches(".reel, .ledger") && 0);
          }
          setAttribute(element, "data-justify", justify === "start" ? undefined : justify);
          setAttribute(element, "data-align", align);
          const long = (children?.["@nodes"].length ?? 0) > PAGE * 2 && className !== "row" && !sideways;
          if (children && long) placeInPages(context, element, pages, children);
          else context.place(element, children);
        },
      };
    },
  };
}

function placeInPages(context: Context<StackProps>, element: HTMLElement, pages: HTMLElement[], children: ChildList) {
  const ids = children["@nodes"];
  const count = Math.ceil(ids.length / PAGE);
  const changed = count !== pages.length || element.firstChild !== pages[0];
  while (pages.length < count) pages.push(h("div", "column page"));
  pages.length = count;
  for (const [index, page] of pages.entries()) {
    setAttribute(page, "data-align", context.props.align);
    context.place(page, { "@nodes": ids.slice(index * PAGE, (index + 1) * PAGE) });
  }
  if (changed) arrange(element, pages);
}

export const Row = stack("row");
export const Column = stack("column");
export const List = stack("list");

export const Card: Component<{ child: Child }> = {
  draw(context) {
    const element = h("div", { class: "card", part: "card" });
    return { element, update: ({ child }) => context.place(element, child) };
  },
};

export const Divider: Component<{ axis: string }> = {
  draw() {
    const element = h("hr", "divider");
    return { element, update: ({ axis }) => setAttribute(element, "aria-orientation", axis === "vertical" && axis) };
  },
};
