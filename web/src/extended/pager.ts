import { ChevronLeft, ChevronRight } from "lucide";
import { drawIcon, h, setAttribute, words } from "weft-ui";

/** The pair of buttons that pages a table or a carousel. */
export function pager(turn: (step: number) => void) {
  const button = (label: string, shapes: typeof ChevronLeft, step: number) => {
    const element = h("button", { class: "btn turn", type: "button", "aria-label": label }, drawIcon(shapes));
    element.addEventListener("click", () => element.ariaDisabled || turn(step));
    return element;
  };
  const [back, forward] = [button(words.previous, ChevronLeft, -1), button(words.next, ChevronRight, 1)];
  return {
    buttons: [back, forward],
    /** Not `disabled`, which would drop the focus at the last page. */
    setEnds(first: boolean, last: boolean) {
      setAttribute(back, "aria-disabled", first && "true");
      setAttribute(forward, "aria-disabled", last && "true");
    },
  };
}
