import { ArrowUp, Square } from "lucide";
import { h } from "weft-ui";
import { iconButton } from "../widgets.ts";

/** The message box. If `send` fails, the text comes back. */
export function createComposer(send: (text: string) => Promise<boolean>, stop: () => void) {
  const input = h("textarea", { rows: 1, dir: "auto", "aria-label": "Message", placeholder: "Ask for a screen" });
  const submit = async () => {
    const text = input.value.trim();
    if (!text) return;
    input.value = "";
    input.focus();
    if (!(await send(text))) input.value ||= text;
  };
  const [sendButton, stopButton] = [iconButton("Send", [ArrowUp], submit), iconButton("Stop", [Square], stop)];
  input.addEventListener("keydown", (event) => {
    // Safari marks the Enter that confirms an IME candidate with 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    void submit();
  });
  return {
    element: h("div", "composer", input, sendButton, stopButton),
    setRunning(running: boolean): void {
      sendButton.hidden = running;
      stopButton.hidden = !running;
    },
  };
}
