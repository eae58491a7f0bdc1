// A text editor, on CodeMirror.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { type Diagnostic, h } from "weft-ui";
import { language } from "./language.ts";

interface Options {
  label: string;
  /** Whether the text is a reply, with prose around tagged blocks. */
  tagged: boolean;
  onChange(text: string): void;
  /** The user moved the caret to this line, or left the editor. */
  onLine?(line: number | undefined): void;
}

const SEVERITIES = { fault: "error", warning: "warning", repair: "info" } as const;

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "12.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.7", scrollbarWidth: "thin" },
  ".cm-content": { padding: "12px 0", caretColor: "var(--ink)" },
  ".cm-line": { padding: "0 12px 0 calc(6px + 2ch)", textIndent: "-2ch" },
  ".cm-gutters": { border: "0", background: "none", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "36px", paddingRight: "8px" },
  ".cm-tooltip": {
    border: "1px solid var(--line)",
    borderRadius: "6px",
    background: "var(--raised)",
    overflow: "hidden",
  },
  ".cm-diagnostic": { maxWidth: "44ch", padding: "6px 10px", fontFamily: "var(--sans)" },
  ".found": { background: "var(--accent-soft)", boxShadow: "inset 2px 0 var(--accent)" },
  ".unwritten": { opacity: "0.25" },
});

/** The one decoration that there is at a time: a found line, or the part of a replay still to come. */
const mark = StateEffect.define<DecorationSet>();
const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, change) =>
    change.effects.find((effect) => effect.is(mark))?.value ??
    (change.docChanged || change.selection ? Decoration.none : old),
  provide: (field) => EditorView.decorations.from(field),
});

export class Source {
  readonly element = h("div", "source");
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor({ label, tagged, onChange, onLine }: Options) {
    this.#extensions = [
      [theme, marks, language(tagged), lineNumbers(), history(), bracketMatching(), EditorView.lineWrapping],
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, selectionSet, focusChanged, state, view }) => {
        if (docChanged) onChange(state.doc.toString());
        if (!selectionSet && !focusChanged) return;
        onLine?.(view.hasFocus ? state.doc.lineAt(state.selection.main.head).number : undefined);
      }),
    ];
    // In a shadow root CodeMirror adopts its style sheet, which a strict CSP allows.
    const root = this.element.attachShadow({ mode: "open" });
    this.#view = new EditorView({ parent: root, root, extensions: this.#extensions });
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Starts a new document, with its own undo history. */
  set text(doc: string) {
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTop = 0;
  }

  showDiagnostics(diagnostics: Diagnostic[]): void {
    const { state } = this.#view;
    const placed = diagnostics.map(({ line, column, severity, message, hint }) => {
      const from = this.#offset(line, column);
      const to = state.wordAt(from)?.to ?? Math.min(from + 1, state.doc.lineAt(from).to);
      return { from, to, severity: SEVERITIES[severity], message: `${message}. ${hint}` };
    });
    this.#view.dispatch(setDiagnostics(state, placed));
  }

  /** Marks a line and scrolls to it, leaving the focus where it is. */
  reveal(line: number): void {
    const at = this.#offset(line);
    this.#mark(Decoration.set(Decoration.line({ class: "found" }).range(at)), at);
  }

  focusAt(line?: number, column?: number): void {
    this.#view.dispatch({ selection: { anchor: this.#offset(line, column) }, scrollIntoView: true });
    this.#view.focus();
  }

  /** Dims what follows the first `length` characters. */
  showWritten(length: number): void {
    const end = this.#view.state.doc.length;
    if (length >= end) this.#view.dispatch({ effects: mark.of(Decoration.none) });
    else this.#mark(Decoration.set(Decoration.mark({ class: "unwritten" }).range(length, end)), length);
  }

  /** Only the editor scrolls: on a phone, the page must stay on the screen that is being used. */
  #mark(decoration: DecorationSet, at: number): void {
    this.#view.dispatch({ effects: mark.of(decoration) });
    const { scrollDOM: scroller } = this.#view;
    const { top, bottom } = this.#view.lineBlockAt(at);
    if (top < scroller.scrollTop || bottom + 24 > scroller.scrollTop + scroller.clientHeight) {
      scroller.scrollTop = top - scroller.clientHeight / 2;
    }
  }

  /** The compiler counts a column in characters, and CodeMirror in UTF-16 units. */
  #offset(line = 1, column = 1): number {
    const { doc } = this.#view.state;
    const { from, text } = doc.line(Math.min(line, doc.lines));
    return from + [...text].slice(0, column - 1).join("").length;
  }
}
