import { ChevronDown, Star } from "lucide";
import { type Component, drawIcon, h, setAttribute, setText, toText, words } from "weft-ui";
import { fill, part, toRecords } from "./values.ts";

export const Switch: Component<{ label: string; value: boolean }> = {
  draw(context) {
    const [box, label] = [h("input", { type: "checkbox", role: "switch", class: "toggle" }), h("span")];
    box.addEventListener("change", () => context.input("value", box.checked));
    return {
      element: h("div", "switch", h("label", {}, label, box)),
      control: box,
      update(props) {
        setText(label, props.label);
        setAttribute(box, "aria-label", props.label ? undefined : words.value);
        box.checked = props.value === true;
      },
    };
  },
};

interface Option {
  label: string;
  value: string;
}

export const Select: Component<{ label: string; options: Option[]; value: string; placeholder: string }> = {
  draw(context) {
    const label = h("label", { class: "label", for: context.uid });
    const select = h("select", { class: "input", id: context.uid, part: "input" });
    select.addEventListener("change", () => context.input("value", select.value));
    return {
      element: h("div", "field", label, h("div", "select", select, drawIcon(ChevronDown))),
      control: select,
      update(props) {
        const options = toRecords<Option>(props.options, "value");
        const prompt = { label: props.placeholder ?? words.choose, value: "" };
        setText(label, props.label);
        setAttribute(select, "aria-label", props.label ? undefined : words.choice);
        const make = () => h("option");
        fill(select, [prompt, ...options], make, (element, option, index) => {
          setText(element, option.label ?? option.value);
          setAttribute(element, "value", toText(option.value ?? option.label));
          element.hidden = index === 0;
        });
        const chosen = options.findIndex((option) => toText(option.value ?? option.label) === toText(props.value));
        select.selectedIndex = chosen + 1;
        select.classList.toggle("unset", chosen < 0);
      },
    };
  },
};

export const Rating: Component<{ value: number; label: string; editable: boolean; max: number }> = {
  draw(context) {
    const [label, stars] = [h("div", "label"), h("div", "stars")];
    stars.addEventListener("change", ({ target }) =>
      context.input("value", Number((target as HTMLInputElement).value)),
    );
    const make = () => h("span", {}, drawIcon(Star), drawIcon(Star), h("input", { type: "radio", name: context.uid }));
    return {
      element: h("div", "rating", label, stars),
      control: stars,
      update({ value = 0, label: name, editable, max = 5 }) {
        const title = toText(name) || words.rating;
        setText(label, name);
        setAttribute(stars, "role", editable ? "radiogroup" : "img");
        setAttribute(stars, "aria-label", editable ? title : `${title}: ${words.outOf(value, max)}`);
        fill(stars, Array.from({ length: max }), make, (star, _, index) => {
          star.style.setProperty("--filled", String(Math.max(0, Math.min(value - index, 1))));
          const state = { value: index + 1, checked: index + 1 === Math.round(value), hidden: !editable };
          Object.assign(part(star, "input"), state, { ariaLabel: words.outOf(index + 1, max) });
        });
      },
    };
  },
};
