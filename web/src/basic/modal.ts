import type { Child, Component } from "../component.ts";
import { h, setAttribute } from "../dom.ts";
import { icon } from "../icons.ts";
import { words } from "../words.ts";

export const Modal: Component<{ trigger: Child; content: Child }> = {
  draw(context) {
    const [trigger, body] = [h("div", "trigger"), h("div", "dialog-body")];
    const close = h("button", { class: "btn dialog-close", type: "button", "aria-label": words.close }, icon("close"));
    const dialog = h("dialog", { class: "dialog", part: "dialog" }, body, close);

    const open = (event: Event) => {
      if ((event.target as Element).closest("[aria-disabled=true]") || dialog.open) return;
      const name = body.querySelector(".title")?.textContent || trigger.textContent.trim();
      setAttribute(dialog, "aria-label", context.props["@accessibility"]?.label || name || undefined);
      dialog.showModal();
    };
    trigger.addEventListener("click", open);
    trigger.addEventListener("keydown", (event) => {
      if (event.target !== trigger || (event.key !== "Enter" && event.key !== " ")) return;
      event.preventDefault();
      open(event);
    });
    close.addEventListener("click", () => dialog.close());
    // A2UI has no message that closes a dialog, so Confirm and Cancel must do it by themselves.
    body.addEventListener("click", (event) => {
      const button = (event.target as Element).closest(".button > .btn:not([aria-disabled=true], [aria-haspopup])");
      const unfinished = button?.matches("[data-variant=primary]") && body.querySelector("[aria-invalid=true]");
      if (button?.closest("dialog") === dialog && !unfinished) dialog.close();
    });
    // The body fills the dialog, so only a press on the backdrop has the dialog as its target.
    dialog.addEventListener("mousedown", (event) => {
      if (event.target !== dialog) return;
      event.preventDefault();
      dialog.close();
    });
    dialog.addEventListener("close", () => {
      for (const player of body.querySelectorAll<HTMLMediaElement>("video, audio")) player.pause();
    });

    return {
      element: h("div", "modal", trigger, dialog),
      update(props) {
        context.place(trigger, props.trigger);
        context.place(body, props.content);
        // Any component can be the trigger, and must then work as a button does.
        const plain = !trigger.querySelector(".btn, .skeleton");
        setAttribute(trigger, "role", plain && "button");
        setAttribute(trigger, "tabindex", plain && 0);
        setAttribute(trigger.querySelector(".btn") ?? trigger, "aria-haspopup", "dialog");
      },
    };
  },
};
