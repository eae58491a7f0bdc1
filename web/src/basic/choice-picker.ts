import { arrange } from "../arrange.ts";
import type { Component } from "../component.ts";
import { h, setAttribute, setText, toList, toText } from "../dom.ts";
import { words } from "../words.ts";

interface ChoiceProps {
  label: string;
  variant: string;
  options: { label?: string; value: string }[];
  value: string[];
  displayStyle: string;
  filterable: boolean;
}

interface Option {
  element: HTMLElement;
  input: HTMLInputElement;
  text: HTMLElement;
}

export const ChoicePicker: Component<ChoiceProps> = {
  draw(context) {
    const label = h("div", "label");
    const filter = h("input", {
      class: "input",
      type: "search",
      placeholder: words.filter,
      "aria-label": words.filter,
    });
    const group = h("div", "options");
    const empty = h("p", { class: "caption", role: "status", hidden: true }, words.noMatch);
    let options = new Map<string, Option>();

    const applyFilter = () => {
      const query = filter.hidden ? "" : fold(filter.value.trim());
      for (const { element, text } of options.values())
        element.hidden = query !== "" && !fold(text.textContent).includes(query);
      empty.hidden = !query || [...options.values()].some(({ element }) => !element.hidden);
    };
    filter.addEventListener("input", applyFilter);
    group.addEventListener("change", (event) => {
      const { type, value, checked } = event.target as HTMLInputElement;
      const others = type === "radio" ? [] : toList(context.props.value).filter((item) => item !== value);
      context.input("value", checked ? [...others, value] : others);
    });

    return {
      element: h("div", "field choice", label, filter, group, empty),
      control: group,
      update(props, changed) {
        const several = props.variant === "multipleSelection";
        setText(label, props.label);
        setAttribute(group, "role", several ? "group" : "radiogroup");
        setAttribute(group, "aria-label", toText(props.label) || words.choice);
        group.classList.toggle("chips", props.displayStyle === "chips");
        filter.hidden = !props.filterable;
        if ("options" in changed) {
          options = drawOptions(toList(props.options), options, context.uid);
          arrange(
            group,
            Array.from(options.values(), ({ element }) => element),
          );
        }
        const chosen = new Set(toList(props.value));
        for (const [value, { input }] of options) {
          setAttribute(input, "type", several ? "checkbox" : "radio");
          input.checked = chosen.has(value);
        }
        applyFilter();
      },
    };
  },
};

/** Options are kept by value, so the focused one survives a change to the list. */
function drawOptions(wanted: ChoiceProps["options"], old: Map<string, Option>, name: string): Map<string, Option> {
  const options = new Map<string, Option>();
  for (const { label, value } of wanted) {
    let option = old.get(value);
    if (!option) {
      const [input, text] = [h("input", { class: "tick", name, value }), h("span")];
      option = { element: h("label", "option", input, text), input, text };
    }
    setText(option.text, label || value);
    options.set(value, option);
  }
  return options;
}

/** Filtering ignores case and accents. */
function fold(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}
