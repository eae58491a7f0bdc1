import { type Diagnostic, h } from "weft-ui";

const SHOWN = 50;

/** Lists diagnostics under the editor. Pressing one goes to its place. */
export function drawProblems(list: HTMLElement, diagnostics: Diagnostic[], go: (diagnostic: Diagnostic) => void): void {
  const items = diagnostics.slice(0, SHOWN).map((diagnostic) => {
    const { severity, line, column, message, hint } = diagnostic;
    const place = line ? `${severity} ${line}:${column ?? 1}` : severity;
    const item = h(
      "button",
      { type: "button" },
      h("b", severity, place),
      h("span", {}, `${message}. `, h("i", {}, hint)),
    );
    item.addEventListener("click", () => go(diagnostic));
    return item;
  });
  const rest = diagnostics.length - items.length;
  list.replaceChildren(
    ...items,
    ...(items.length === 0 ? [h("p", {}, "No problems")] : rest ? [h("p", {}, `And ${rest} more`)] : []),
  );
}
