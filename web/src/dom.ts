// Small DOM helpers. Nothing in the renderer parses HTML, so text always stays text.

type Attributes = Record<string, string | number | boolean | undefined>;

/** Makes an element from a class name or attributes, and children. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes?: string | Attributes,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  if (typeof attributes === "string") element.className = attributes;
  else for (const name in attributes) setAttribute(element, name, attributes[name]);
  if (children.length > 0) element.append(...children);
  return element;
}

/** Sets an attribute if it differs. `undefined` and `false` remove it; `true` sets it empty. */
export function setAttribute(element: Element, name: string, value: Attributes[string]): void {
  const text = value === undefined || value === false ? null : value === true ? "" : String(value);
  if (element.getAttribute(name) === text) return;
  if (text === null) element.removeAttribute(name);
  else element.setAttribute(name, text);
}

/** A value as the user reads it. Bound data can be of any type. */
export function toText(value: unknown): string {
  if (value === undefined || value === null) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** Bound data that should be a list. */
export function toList<T>(value: T[] | undefined): T[] {
  return Array.isArray(value) ? value : [];
}

/** Sets an element's text. Only the end that differs is rewritten, so a selection survives growing text. */
export function setText(element: Element, value: unknown): void {
  const text = toText(value);
  const node = element.firstChild;
  if (node instanceof Text && !node.nextSibling && text) rewrite(node, text);
  else element.textContent = text;
}

export function rewrite(node: Text, text: string): void {
  const old = node.data;
  if (old === text) return;
  const same = commonPrefix(old, text);
  node.replaceData(same, old.length - same, text.slice(same));
}

export function commonPrefix(a: string, b: string): number {
  if (b.startsWith(a)) return a.length;
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
