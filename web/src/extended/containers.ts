import { ChevronDown } from "lucide";
import { type Child, type ChildList, type Component, drawIcon, h, setText, toList, toText, words } from "weft-ui";
import { pager } from "./pager.ts";
import { fill, part } from "./values.ts";

export const Accordion: Component<{ sections: { title?: string; child?: Child; open?: boolean }[] }> = {
  draw(context) {
    const element = h("div", "accordion wide");
    const make = () => h("details", {}, h("summary", {}, h("span"), drawIcon(ChevronDown)), h("div"));
    const given: boolean[] = [];
    return {
      element,
      update({ sections }) {
        fill(element, toList(sections), make, (details, { title, child, open = false }, index) => {
          setText(part(details, "span"), title);
          context.place(details.lastElementChild as Element, child);
          // What the user opened stays open until the agent says something new.
          if (given[index] !== open) details.open = given[index] = open;
        });
      },
    };
  },
};

export const Grid: Component<{ children: ChildList; columns: number }> = {
  draw(context) {
    const element = h("div", "grid wide");
    return {
      element,
      update({ children, columns }) {
        element.style.setProperty("--columns", String(columns ?? 12));
        element.classList.toggle("counted", Boolean(columns));
        context.place(element, children);
      },
    };
  },
};

export const Carousel: Component<{ children: ChildList }> = {
  draw(context) {
    const track = h("div", { class: "track", role: "group", tabindex: 0 });
    const { buttons, setEnds } = pager((step) => {
      const forward = track.matches(":dir(rtl)") ? -1 : 1;
      track.scrollBy({ left: step * forward * track.clientWidth * 0.8 });
    });
    const foot = h("div", "carousel-foot", ...buttons);
    const measure = () => {
      const [at, room] = [Math.abs(track.scrollLeft), track.scrollWidth - track.clientWidth];
      foot.hidden = room < 2;
      setEnds(at < 2, at > room - 2);
    };
    const sizes = new ResizeObserver(() => requestAnimationFrame(measure));
    sizes.observe(track);
    track.addEventListener("scroll", measure, { passive: true });
    return {
      element: h("div", "carousel wide", track, foot),
      control: track,
      update({ children }) {
        track.ariaLabel = words.carousel;
        context.place(track, children);
        requestAnimationFrame(measure);
      },
      dispose: () => sizes.disconnect(),
    };
  },
};

export const Show: Component<{ when: unknown; children: ChildList; equals: unknown }> = {
  draw(context) {
    const element = h("div", "column show");
    return {
      element,
      update({ when, children, equals }) {
        element.hidden = !holds(when, equals);
        context.place(element, children);
      },
    };
  },
};

/** A list, such as a ChoicePicker's value, equals each of its items. */
function holds(when: unknown, equals: unknown): boolean {
  if (equals !== undefined) return [when ?? false].flat().some((value) => toText(value) === toText(equals));
  if (typeof when !== "object" || when === null) return Boolean(when) && when !== "false";
  return "valid" in when ? when.valid === true : Object.keys(when).length > 0;
}
