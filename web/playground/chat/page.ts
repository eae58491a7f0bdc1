import { SquarePen } from "lucide";
import { h, setText } from "weft-ui";
import { ApiError, Chat, createConversation, request, type Server } from "../../src/chat/index.ts";
import type { Page } from "../main.ts";
import { saved } from "../saved.ts";
import { button } from "../widgets.ts";
import { createComposer } from "./composer.ts";
import { Transcript } from "./transcript.ts";
import { type Info, welcome } from "./welcome.ts";

export async function createPage(): Promise<Page> {
  const server = { url: new URL(".", location.href).href, token: saved.get("token") ?? "" };
  const info = await request<Info>(server, "GET", "info").catch((error) => {
    if (error instanceof ApiError && error.status === 401) return undefined;
    throw error;
  });
  return new ChatPage(server, info);
}

class ChatPage implements Page {
  readonly #content = h("div", "chat-content");
  readonly #scroller = h("div", "chat-scroll", this.#content);
  readonly #status = h("span", { role: "status" });
  readonly #restart = button("New chat", SquarePen, () => this.#open(undefined));
  readonly #composer = createComposer(
    (text) => this.#send(text),
    () => this.#chat?.cancel().catch((error) => this.#transcript.addError(error.message)),
  );
  readonly #foot = h("div", "chat-foot", this.#composer.element, h("div", "chat-status", this.#status, this.#restart));
  readonly element = h("div", "chat", this.#scroller, this.#foot);
  #transcript = new Transcript([]);
  #chat: Chat | undefined;
  /** Whether the page follows the reply as it grows. Scrolling up lets go. */
  #following = true;

  constructor(
    readonly server: Server,
    readonly info: Info | undefined,
  ) {
    const scroller = this.#scroller;
    let top = 0;
    scroller.addEventListener("scroll", () => {
      if (this.#atEnd || scroller.scrollTop < top) this.#following = this.#atEnd;
      top = scroller.scrollTop;
    });
    // What the user opens or types in a screen must not move from under them.
    this.#content.addEventListener("pointerdown", () => {
      this.#following = false;
    });
    new ResizeObserver(() => this.#chat && this.#following && scroller.scrollTo(0, scroller.scrollHeight)).observe(
      this.#content,
    );
    this.#foot.hidden = !info;
    this.#open(info && saved.get("conversation"));
  }

  get #atEnd(): boolean {
    return this.#scroller.scrollHeight - this.#scroller.scrollTop - this.#scroller.clientHeight < 24;
  }

  #open(id: string | undefined): void {
    this.#chat?.close();
    this.#chat = undefined;
    saved.set("conversation", id);
    const transcript = new Transcript(this.info?.inlineCatalogs ?? []);
    const model = this.info?.model ?? (this.info?.decider ? `No model: ${this.info.decider} decides` : "No model");
    this.#transcript = transcript;
    this.#following = true;
    this.#restart.hidden = !id;
    this.#composer.setRunning(false);
    setText(this.#status, model);
    this.#content.replaceChildren(
      id ? "" : welcome(this.info, (text, app) => this.#send(text, app)),
      transcript.element,
    );
    if (!id) return;
    this.#chat = new Chat({
      ...this.server,
      id,
      view: (surfaceId) => transcript.addView(surfaceId),
      onEvent: (event, live) => {
        if (live && event.turn?.action) this.#following = this.#atEnd;
        if (event.message?.createSurface) this.#following = true;
        transcript.show(event);
        if (event.turn || event.end) this.#composer.setRunning(!event.end);
      },
      onStatus: (status) => setText(this.#status, status === "reconnecting" ? "Reconnecting…" : model),
      onError: (error) => {
        if (error instanceof ApiError && error.status === 404) this.#open(undefined);
        else transcript.addError(error.message);
      },
    });
  }

  async #send(text: string, app?: string): Promise<boolean> {
    try {
      if (!this.#chat) this.#open((await createConversation(this.server, app)).id);
      this.#following = true;
      await this.#chat?.send(text);
      return true;
    } catch (error) {
      this.#transcript.addError(error instanceof ApiError ? error.message : "The server cannot be reached.");
      return false;
    }
  }
}
