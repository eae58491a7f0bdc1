// Models pick a heading for its size. Screen readers need levels that form an outline under the page's own h1.

let drawn = false;
const waiting = new Set<Element>();

export function noteHeading(): void {
  drawn = true;
}

/** If a heading was drawn since the last call, renumbers those under `root` before the next frame. */
export function levelHeadings(root: Element): void {
  if (!drawn) return;
  drawn = false;
  if (waiting.has(root)) return;
  waiting.add(root);
  requestAnimationFrame(() => {
    waiting.delete(root);
    const open: string[] = [];
    for (const heading of root.querySelectorAll("h1, h2, h3, h4, h5, h6")) {
      while ((open.at(-1) ?? "") >= heading.tagName) open.pop();
      open.push(heading.tagName);
      heading.ariaLevel = String(open.length + 1);
    }
  });
}
