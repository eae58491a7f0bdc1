// What an empty chat shows: things to ask, or how to add a model.

import { h } from "weft-ui";

export interface App {
  id: string;
  title: string;
  description: string;
  prompt: string;
  recorded: boolean;
}

export interface Info {
  model: string | null;
  decider: string | null;
  inlineCatalogs: object[];
  apps: App[];
}

const IDEAS = [
  ["Book a table", "Make a form to book a table for dinner"],
  ["Compare plans", "Compare three phone plans side by side and let me pick one"],
  ["Plan a trip", "Plan a weekend in Lisbon, with a packing list"],
  ["Take a quiz", "Quiz me on the solar system, one question at a time"],
] as const;

const CHOICES = [
  ["Choose a form", "Sign up with name, email, date of birth and password"],
  ["Choose settings", "Settings with dark mode, language, privacy policy and delete account"],
] as const;

const DECIDING = "Until then a small encoder chooses a screen for each request, with placeholders for its words. ";

const COMMANDS = `weft --model ollama/NAME
OPENAI_API_KEY=… weft --model openai/NAME
ANTHROPIC_API_KEY=… weft --model anthropic/NAME
GEMINI_API_KEY=… weft --model gemini/NAME`;

export function welcome(info: Info | undefined, start: (text: string, app?: string) => void): HTMLElement {
  const idea = (title: string, text: string, press: () => void, tag = "") => {
    const element = h("button", { class: "idea", type: "button" }, h("b", {}, title, h("small", {}, tag)), text);
    element.addEventListener("click", press);
    return element;
  };
  const ideas = IDEAS.map(([title, text]) => idea(title, text, () => start(text)));
  const choices = info?.decider ? CHOICES.map(([title, text]) => idea(title, text, () => start(text), "Decided")) : [];
  const apps = (info?.apps ?? []).map(({ id, title, description, prompt, recorded }) =>
    idea(title, description, () => start(prompt, id), recorded ? "Recorded replies" : "App"),
  );
  return h(
    "div",
    "welcome",
    h("h2", {}, "Answers you can use"),
    h("p", {}, "A model writes a few lines. Weft draws them as a live screen while they arrive."),
    h("div", "ideas", ...apps, ...(info?.model ? ideas : [...choices, ...tours()])),
    info?.model ? "" : setup(info),
  );
}

function tours(): HTMLElement[] {
  const tour = (href: string, title: string, text: string) =>
    h("a", { class: "idea", href }, h("b", {}, title, h("small", {}, "No model needed")), text);
  return [
    tour("#gallery", "See the gallery", "Dashboards, forms and charts that replay as streams"),
    tour("#editor", "Try the editor", "Change a reply and watch its screen follow"),
  ];
}

function setup(info: Info | undefined): HTMLElement {
  const steps = info
    ? [
        h("h3", {}, "Add a model to chat"),
        h("p", {}, info.decider ? DECIDING : "", "Start Weft again with one of these:"),
        h("pre", { tabindex: 0 }, COMMANDS),
      ]
    : [
        h("h3", {}, "The chat needs the server's token"),
        h("p", {}, "Open the address that weft printed when it started."),
      ];
  return h("section", "setup", ...steps);
}
