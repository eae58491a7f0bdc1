// A conversation's events, drawn top to bottom.

import { MousePointerClick, Wrench } from "lucide";
import { type Diagnostic, drawIcon, h, setText, type WeftView } from "weft-ui";
import type { ChatEvent } from "../../src/chat/index.ts";
import { Prose } from "../prose.ts";
import { notice } from "../widgets.ts";

const TOOL_STATES = { running: "Running", done: "Ran", failed: "Failed to run", waiting: "Waiting to run" };
const ENDINGS = { done: "", cancelled: "Stopped", interrupted: "The server stopped during this reply", failed: "" };

export class Transcript {
  readonly element = h("div", { class: "transcript", role: "log", "aria-label": "Conversation" });
  readonly #catalogs: object[];
  readonly #tools = new Map<string, HTMLElement>();
  readonly #views = new Map<string, WeftView>();
  /** The screens above the typed message that is being answered. */
  #above = new Map<string, WeftView>();
  #prose: Prose | undefined;
  #problems: HTMLElement | undefined;
  #decisions: HTMLElement | undefined;

  constructor(catalogs: object[]) {
    this.#catalogs = catalogs;
  }

  addView(surfaceId: string): WeftView {
    const view = h("weft-view", { class: "screen", "data-surface": surfaceId });
    view.catalogs = this.#catalogs;
    this.#views.set(surfaceId, view);
    this.#above.delete(surfaceId);
    return this.#add(view);
  }

  addError(message: string): void {
    this.#add(notice(message));
  }

  show({ turn, text, message, tool, decision, diagnostic, end }: ChatEvent): void {
    if (turn) this.#begin(turn);
    if (text && (this.#prose || text.trim())) {
      const prose = this.#prose ?? new Prose();
      if (!this.#prose) this.#add(prose.element);
      this.#prose = prose;
      prose.append(text);
    }
    if (message) this.#bringDown(message);
    if (tool) {
      const label = this.#tools.get(tool.id) ?? h("span");
      if (!label.parentNode) this.#add(h("p", "aside", drawIcon(Wrench), label));
      this.#tools.set(tool.id, label);
      setText(label, `${TOOL_STATES[tool.status]} ${tool.name}`);
    }
    if (decision) this.#addDecision(decision);
    if (diagnostic) this.#addProblem(diagnostic);
    if (end) this.#end(end);
  }

  #begin({ text = "", action }: NonNullable<ChatEvent["turn"]>): void {
    this.#problems = undefined;
    this.#decisions = undefined;
    this.#above = new Map(action ? [] : this.#views);
    this.element.ariaBusy = "true";
    if (action) this.#add(h("p", "aside mine", drawIcon(MousePointerClick), action.userMessage ?? action.name));
    else this.#add(h("p", { class: "bubble", dir: "auto" }, text));
  }

  /** A press changes its screen in place. A screen that answers a typed message moves down to where the user looks. */
  #bringDown({ updateComponents, updateDataModel }: Record<string, unknown>): void {
    const { surfaceId = "" } = (updateComponents ?? updateDataModel ?? {}) as { surfaceId?: string };
    const view = this.#above.get(surfaceId);
    if (view) this.#add(view);
    this.#above.delete(surfaceId);
  }

  #end({ status, error }: NonNullable<ChatEvent["end"]>): void {
    this.element.ariaBusy = null;
    if (this.#problems) this.#add(this.#problems);
    if (error) this.addError(error);
    else if (ENDINGS[status]) this.#add(h("p", "aside", ENDINGS[status]));
  }

  #addDecision({ question, answer, probability, rule, accepted }: NonNullable<ChatEvent["decision"]>): void {
    this.#decisions ??= this.#add(h("ul", { class: "decisions", "aria-label": "Decisions" }));
    const ground = probability === undefined ? (rule ? "rule" : "default") : `${Math.round(probability * 100)}%`;
    const note = accepted ? ground : `${ground}, not accepted`;
    this.#decisions.append(h("li", {}, question, " ", h("b", {}, answer), " ", note));
  }

  #addProblem({ severity, message, line }: Diagnostic): void {
    this.#problems ??= h("details", "aside", h("summary"));
    this.#problems.append(h("p", {}, `${severity}${line ? `, line ${line}` : ""}: ${message}`));
    const count = this.#problems.childElementCount - 1;
    setText(this.#problems.children[0] as Element, `${count} ${count === 1 ? "diagnostic" : "diagnostics"}`);
  }

  #add<E extends HTMLElement>(element: E): E {
    this.#prose = undefined;
    return this.element.appendChild(element);
  }
}
