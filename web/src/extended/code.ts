import { type Component, h, setText, toText, words } from "weft-ui";

/** Longer code stays plain, since it is coloured afresh as it streams. */
const COLORED_LENGTH = 20_000;

export const Code: Component<{ code: string; language: string }> = {
  draw(context) {
    const [name, code] = [h("span"), h("code")];
    const copy = h(
      "button",
      { class: "btn", type: "button", "data-variant": "borderless", "aria-live": "polite" },
      words.copy,
    );
    copy.hidden = !navigator.clipboard;
    copy.addEventListener("click", async () => {
      await navigator.clipboard.writeText(toText(context.props.code));
      setText(copy, words.copied);
      setTimeout(() => setText(copy, words.copy), 1500);
    });
    let highlight: typeof import("./highlight.ts").highlight | undefined;
    const show = () => {
      const [text, language] = [toText(context.props.code).trimEnd(), toText(context.props.language)];
      setText(name, language);
      if (highlight && text.length <= COLORED_LENGTH) code.replaceChildren(...highlight(text, language));
      else setText(code, text);
    };
    return {
      element: h("div", "code wide", h("div", "code-bar", name, copy), h("pre", { tabindex: 0 }, code)),
      update(_, changed) {
        show();
        if (!changed.language || highlight) return;
        code.ariaBusy = "true";
        void import("./highlight.ts")
          .then((module) => {
            highlight = module.highlight;
            show();
          })
          .finally(() => code.removeAttribute("aria-busy"));
      },
    };
  },
};
