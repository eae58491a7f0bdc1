import { h } from "weft-ui";

/** A frame with an origin of its own. `onReady` sends it a policy and what to run: see frame.html. */
export function sandbox(title: string, onReady: (target: Window) => void): HTMLIFrameElement {
  const src = new URL("frame.html", import.meta.url).href;
  const frame = h("iframe", { sandbox: "allow-scripts allow-forms", title, src });
  frame.addEventListener("load", () => frame.contentWindow && onReady(frame.contentWindow));
  return frame;
}
