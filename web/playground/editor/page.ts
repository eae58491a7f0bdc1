// The editor: source, screen and messages side by side.

import { Play, Square } from "lucide";
import { type Diagnostic, h } from "weft-ui";
import { type Compiled, compile, formats, loadCompiler, type Output, type Setup, stream } from "../compile.ts";
import { examples } from "../gallery/examples.ts";
import type { Page } from "../main.ts";
import { play } from "../player.ts";
import { saved } from "../saved.ts";
import { button, select } from "../widgets.ts";
import { CatalogPanel } from "./catalog.ts";
import { Formats } from "./formats.ts";
import { Inspector } from "./inspector.ts";
import { drawProblems } from "./problems.ts";
import { Source } from "./source.ts";
import { Stage } from "./stage.ts";

const TYPING_DELAY_MS = 60;
const SPEEDS = [20, 60, 150, 600].map((speed): [string, string] => [String(speed), `${speed} tok/s`]);

export async function createPage(): Promise<Page> {
  await loadCompiler();
  return new EditorPage();
}

class EditorPage implements Page {
  readonly #stage = new Stage();
  readonly #catalog = new CatalogPanel(() => this.#useCatalog());
  readonly #inspector = new Inspector(this.#stage.view, this.#catalog.element);
  readonly #source = new Source({
    label: "Source",
    tagged: true,
    onChange: (text) => this.#typed(text),
    onLine: (line) => this.#outline(line),
  });
  readonly #formats = new Formats((format, text) => {
    this.#format = format;
    this.#source.text = text;
    this.#render(false);
  });
  readonly #problems = h("div", { class: "problems", role: "status" });
  readonly #examples = select(
    "Example",
    [["draft", "Your draft"], ...examples.map(({ id, title }): [string, string] => [id, title])],
    (id) => {
      history.pushState(null, "", `#editor/${id}`);
      this.#load(id);
    },
  );
  readonly #speed = select("Replay speed", SPEEDS, () => {});
  readonly #replay = button("Replay", Play, () => this.#play());
  readonly #stop = button("Stop", Square, () => this.#render(false));
  readonly element: HTMLElement;
  #format = "express";
  #compiled: Compiled | undefined;
  #diagnostics: Diagnostic[] = [];
  #playing = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    const pane = (label: string, ...parts: HTMLElement[]) =>
      h("section", { class: "pane", "aria-label": label }, ...parts);
    const replay = h("div", "group", this.#speed, this.#replay, this.#stop);
    this.element = h(
      "div",
      "editor",
      pane(
        "Reply",
        h("div", "bar", this.#examples, replay),
        h("div", "formats", this.#formats.element),
        this.#source.element,
        this.#problems,
      ),
      pane("Screen", h("div", "bar", h("h2", {}, "Screen"), ...this.#stage.controls), this.#stage.element),
      this.#inspector.element,
    );
    this.#speed.value = "150";
    const { view } = this.#stage;
    view.addEventListener("click", (event) => this.#find(event), true);
    // Some faults show only when a screen runs, such as a function that fails.
    view.addEventListener("weft-diagnostic", ({ detail }) => {
      const line = this.#compiled?.lineOf(detail.surfaceId ?? "", detail.componentId ?? "");
      this.#report([...this.#diagnostics, { ...detail, line }]);
    });
    this.#stage.useCatalog(this.#catalog.choice.own, this.#catalog.choice.components);
  }

  visit(id: string): void {
    if (!this.#compiled || (id && id !== this.#examples.value)) this.#load(id);
  }

  #load(id: string): void {
    const draft = saved.get("source");
    const example =
      examples.find((example) => example.id === id) ??
      (draft === undefined && id !== "draft" ? examples[0] : undefined);
    const format = saved.get("format") ?? "";
    this.#format = !example && formats().includes(format) ? format : "express";
    this.#examples.value = example?.id ?? "draft";
    this.#source.text = example?.reply ?? draft ?? '<a2ui>\nroot = Card(Text("## Hello"))\n</a2ui>\n';
    if (example) this.#catalog.includeExtended();
    this.#stage.clear();
    this.#inspector.clear("Events");
    this.#render(true);
  }

  get #setup(): Setup {
    return { format: this.#format, catalogs: this.#catalog.choice.catalogs };
  }

  #useCatalog(): void {
    this.#stage.useCatalog(this.#catalog.choice.own, this.#catalog.choice.components);
    this.#render(true);
  }

  #typed(text: string): void {
    saved.set("source", text);
    saved.set("format", this.#format);
    if (this.#examples.value !== "draft") history.replaceState(null, "", "#editor/draft");
    this.#examples.value = "draft";
    this.#playing.abort();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#render(true), TYPING_DELAY_MS);
  }

  /** `original` is false where the text is only another spelling of the last one. */
  #render(original: boolean): void {
    const { text } = this.#source;
    const compiled = compile(text, this.#setup);
    this.#compiled = compiled;
    this.#setPlaying(false);
    if (original) this.#formats.setOriginal(text, this.#setup, compiled);
    this.#report(compiled.diagnostics);
    this.#inspector.clear("Messages");
    this.#inspector.addMessages(compiled.messages);
    void this.#stage.replace(compiled.prose, compiled.messages).then(() => this.#inspector.showData());
  }

  #report(diagnostics: Diagnostic[]): void {
    this.#diagnostics = diagnostics;
    this.#source.showDiagnostics(diagnostics.filter(({ line }) => line));
    drawProblems(this.#problems, diagnostics, ({ line, column }) => this.#source.focusAt(line, column));
  }

  #setPlaying(playing: boolean): void {
    const [shown, hidden] = playing ? [this.#stop, this.#replay] : [this.#replay, this.#stop];
    const focused = hidden === document.activeElement;
    [shown.hidden, hidden.hidden] = [false, true];
    if (focused) shown.focus();
    this.#playing.abort();
    this.#playing = new AbortController();
    this.#source.showWritten(playing ? 0 : Infinity);
  }

  async #play(): Promise<void> {
    this.#setPlaying(true);
    this.#stage.clear();
    this.#inspector.clear("Messages");
    const compiler = stream(this.#setup);
    const show = ({ prose, messages }: Output) => {
      this.#inspector.addMessages(messages);
      void this.#stage.add(prose, messages).then(() => this.#inspector.showData());
    };
    const speed = () => Number(this.#speed.value);
    const whole = await play(this.#source.text, speed, this.#playing.signal, (piece, written) => {
      show(compiler.push(piece));
      this.#source.showWritten(written);
    });
    const last = compiler.finish();
    if (!whole) return;
    show(last);
    this.#setPlaying(false);
  }

  #find(event: Event): void {
    const found = this.#stage.view.locate(event);
    const line = found && this.#compiled?.lineOf(found.surfaceId, found.componentId);
    if (line) this.#source.reveal(line);
  }

  /** Outlines the outermost of the components that a line defines. */
  #outline(line: number | undefined): void {
    const all = line ? this.#stage.view.find() : [];
    const found = all
      .filter(({ surfaceId, componentId }) => this.#compiled?.lineOf(surfaceId, componentId) === line)
      .slice(0, 200);
    this.#stage.outline(
      found.filter((inner) => !found.some((outer) => outer !== inner && outer.element.contains(inner.element))),
    );
  }
}
