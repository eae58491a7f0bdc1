import type { Component } from "../component.ts";
import { h, setAttribute, setText, toText } from "../dom.ts";
import { words } from "../words.ts";
import { submitOnEnter } from "./button.ts";

interface DateTimeProps {
  value: string;
  enableDate: boolean;
  enableTime: boolean;
  min: string;
  max: string;
  label: string;
}

type Kind = "date" | "time" | "dateTime";

const INSTANT = /T.*(Z|[+-]\d\d:?\d\d)$/i;

export const DateTimeInput: Component<DateTimeProps> = {
  draw(context) {
    const label = h("label", { class: "label", for: context.uid });
    const input = h("input", { class: "input", id: context.uid, part: "input" });
    const element = h("div", "field moment", label, input);
    // An instant is shown in the user's time zone, and so must go back as an instant.
    let zoned = false;
    let typing = false;
    input.addEventListener("input", () => {
      typing = true;
      const instant = zoned && input.type === "datetime-local" && input.value ? new Date(input.value).toJSON() : null;
      context.input("value", instant?.replace(".000", "") ?? input.value);
      typing = false;
    });
    input.addEventListener("keydown", (event) => submitOnEnter(element, event));
    return {
      element,
      control: input,
      update({ value, enableDate, enableTime, min, max, label: name }) {
        const kind = Boolean(enableDate) === Boolean(enableTime) ? "dateTime" : enableDate ? "date" : "time";
        setText(label, name);
        setAttribute(input, "aria-label", name ? undefined : words[kind]);
        setAttribute(input, "type", kind === "dateTime" ? "datetime-local" : kind);
        setAttribute(input, "min", toLocal(toText(min), kind, "00:00") || undefined);
        setAttribute(input, "max", toLocal(toText(max), kind, "23:59") || undefined);
        if (value) zoned = INSTANT.test(value);
        const local = toLocal(toText(value), kind, "00:00");
        if (!typing && input.value !== local) input.value = local;
      },
    };
  },
};

/** An ISO 8601 value in the form that the browser's input takes. */
function toLocal(value: string, kind: Kind, defaultTime: string): string {
  const instant = new Date(kind !== "date" && INSTANT.test(value) ? value : Number.NaN);
  const local = new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000).toJSON() ?? value;
  const date = /^\d{4}-\d\d-\d\d/.exec(local)?.[0] ?? "";
  const time = /\d\d:\d\d/.exec(local)?.[0];
  if (kind === "dateTime") return date && `${date}T${time ?? defaultTime}`;
  return kind === "date" ? date : (time ?? "");
}
