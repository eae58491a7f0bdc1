// What the view adds to every component: its accessibility attributes and its failed checks.

import type { CommonProps, Drawing } from "./component.ts";
import { h, setAttribute } from "./dom.ts";
import type { FailedCheck } from "./patch.ts";

type Accessibility = NonNullable<CommonProps["@accessibility"]>;

export function setAccessibility({ element, control = element }: Drawing, wanted: Accessibility): void {
  if (wanted.label) control.setAttribute("aria-label", wanted.label);
  // An element without a role cannot have a name.
  if (wanted.label && control.matches(":is(div, span):not([role])")) control.role = "group";
  setAttribute(control, "aria-description", wanted.description || undefined);
  setAttribute(element, "aria-live", wanted.live === "off" ? undefined : wanted.live);
  setAttribute(element, "aria-atomic", element.ariaLive && element.matches(".text") ? "true" : undefined);
  setAttribute(element, "aria-hidden", wanted.hidden ? "true" : undefined);
}

export function blocks(checks: FailedCheck[] | undefined): boolean {
  return checks?.some((check) => check.severity === "error") ?? false;
}

/** The messages of a component's failed checks. */
export class CheckList {
  readonly #list: HTMLElement;
  #shown = "[]";

  constructor(uid: string) {
    this.#list = h("div", { class: "checks", id: `${uid}-checks`, role: "alert" });
  }

  show({ element, control = element, messages = element }: Drawing, checks: FailedCheck[]): void {
    // Rewriting an alert would make a screen reader repeat it at every key.
    const key = JSON.stringify(checks);
    if (key === this.#shown) return;
    this.#shown = key;
    this.#list.replaceChildren(...checks.map((check) => h("p", check.severity, check.message)));
    if (checks.length === 0) this.#list.remove();
    else if (!this.#list.parentNode) messages.append(this.#list);
    setAttribute(control, "aria-describedby", checks.length > 0 && this.#list.id);
    setAttribute(control, "aria-invalid", blocks(checks) && control.localName !== "button" && "true");
  }
}

let pressed = false;

/** Calls `left` when the focus leaves `element` while `failing`. */
export function onLeave(element: HTMLElement, failing: () => boolean, left: () => void): void {
  addEventListener("mousedown", notePress, true);
  addEventListener("mouseup", notePress, true);
  addEventListener("keydown", notePress, true);
  element.addEventListener("focusout", (event) => {
    if (!failing() || element.contains(event.relatedTarget as Node | null)) return;
    // A message that appeared now would push away the button that is being pressed.
    if (pressed) addEventListener("mouseup", () => setTimeout(left), { once: true, capture: true });
    else left();
  });
}

function notePress(event: Event): void {
  pressed = event.type === "mousedown";
}
