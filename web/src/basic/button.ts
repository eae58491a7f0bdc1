import { blocks } from "../annotate.ts";
import type { Action, Child, Component } from "../component.ts";
import { h, setAttribute } from "../dom.ts";
import { ViewNode } from "../node.ts";

export const Button: Component<{ child: Child; variant: string; action: Action }> = {
  draw(context) {
    const button = h("button", { class: "btn", type: "button", part: "button" });
    button.addEventListener("click", (event) => context.act(context.props.action, event));
    return {
      element: h("div", "button", button),
      control: button,
      update({ child, variant, action, "@checks": checks }) {
        setAttribute(button, "data-variant", variant);
        // Not `disabled`: it stays reachable, and pressing it says what is missing.
        setAttribute(button, "aria-disabled", (!action || blocks(checks)) && "true");
        context.place(button, child);
      },
    };
  },
};

/** Enter in a one-line field presses its form's button, where there can be no doubt which that is. */
export function submitOnEnter(field: HTMLElement, event: KeyboardEvent): void {
  // Safari ends the composition before the key that confirms it, and marks that key 229.
  if (event.key !== "Enter" || event.isComposing || event.keyCode === 229 || event.repeat) return;
  const element = defaultButton(field)?.parentElement;
  const node = element ? ViewNode.of(element) : undefined;
  node?.act(node.props.action as Action | undefined, event);
}

/** The nearest primary button after the field in its card or dialog, or else the only button there. */
function defaultButton(field: HTMLElement): Element | undefined {
  for (let scope = field.parentElement; scope; scope = scope.parentElement) {
    const buttons = [...scope.querySelectorAll(".button > .btn:not(.trigger *)")].filter((button) =>
      button.checkVisibility(),
    );
    const after = buttons.filter((button) => field.compareDocumentPosition(button) & Node.DOCUMENT_POSITION_FOLLOWING);
    const primary = after.filter((button) => button.matches("[data-variant=primary]"));
    if (primary.length > 0) return primary.length === 1 ? primary[0] : undefined;
    if (scope.matches(".card, dialog, .surface")) return buttons.length === 1 ? after[0] : undefined;
  }
  return undefined;
}
