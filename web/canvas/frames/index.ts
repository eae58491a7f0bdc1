// McpApp, WebAppFrameUrl and WebAppFrameSrcdoc.

import { type Component, type Components, type Context, type Drawing, h, type Json } from "weft-ui";
import { sandbox } from "../sandbox.ts";
import { type Content, readContent } from "./content.ts";
import { type FrameProps, type Link, mcpApp, type Protocol, type Values, webApp } from "./protocols.ts";

type Server = (request: { surfaceId: string; componentId: string; ask: unknown }) => Promise<unknown>;

const [LEAST_HEIGHT, USUAL_HEIGHT, MOST_HEIGHT] = [100, 300, 2_000];
/** A frame is told of changes, and may change its height, this often at most. */
const PACE_MS = 100;
const MOST_WAITING = 100;
const styles = `
  .app-frame { display: grid; place-items: center; overflow: hidden; border: 1px solid var(--w-border);
    border-radius: var(--w-radius); background: var(--w-surface); color: var(--w-muted); }
  .app-frame > iframe { width: 100%; height: 100%; min-height: 0; border: 0; }`;

class Frame implements Drawing<FrameProps>, Link {
  readonly element = h("div", "app-frame");
  readonly #leaving = new AbortController();
  readonly #sizes = new ResizeObserver(() => this.#protocol?.fit());
  readonly #dark = matchMedia("(prefers-color-scheme: dark)");
  readonly #shown = new Map<string, string>();
  #frame: HTMLIFrameElement | undefined;
  #protocol: Protocol | undefined;
  #content = "";
  #height: number | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  constructor(
    readonly node: Context<FrameProps>,
    readonly speak: (link: Link) => Protocol,
    readonly server: Server | undefined,
    readonly onDispose: () => void,
  ) {
    const { signal } = this.#leaving;
    const hear = ({ source, data }: MessageEvent) =>
      source && source === this.#frame?.contentWindow && data && this.#protocol?.hear(data);
    addEventListener("message", hear, { signal });
    this.#dark.addEventListener("change", () => this.#protocol?.fit(), { signal });
    this.#sizes.observe(this.element);
    this.#setHeight(USUAL_HEIGHT);
  }

  get props() {
    return this.node.props;
  }

  update(_: unknown, changed: Partial<FrameProps>): void {
    if (changed.height) this.#setHeight(changed.height);
    try {
      const content = readContent(this.props);
      if (JSON.stringify(content) !== this.#content) this.#offer(content);
    } catch (error) {
      this.#content = "";
      this.element.replaceChildren((error as Error).message);
    }
  }

  dispose(): void {
    this.#leaving.abort();
    this.#sizes.disconnect();
    this.onDispose();
  }

  post(message: object, ports: MessagePort[] = []): void {
    this.#frame?.contentWindow?.postMessage(message, "*", ports);
  }

  /** One at a time, so that writes and actions keep their order. */
  async ask<T = Json>(ask: unknown): Promise<T> {
    if (this.#waiting >= MOST_WAITING) throw new Error("the frame is sending too much");
    const { surfaceId, componentId } = this.node;
    this.#waiting++;
    const asked = this.#queue.then(() => this.server?.({ surfaceId, componentId, ask }));
    this.#queue = asked.catch(() => {}).then(() => this.#waiting--);
    return (await asked) as T;
  }

  resize(height: unknown): void {
    if (typeof height !== "number" || Number.isNaN(height)) return;
    const apply = () => {
      this.#setHeight(this.#height ?? USUAL_HEIGHT);
      this.#height = undefined;
    };
    if (this.#height === undefined) setTimeout(apply, PACE_MS);
    this.#height = height;
  }

  context(): object {
    const containerDimensions = { width: this.element.clientWidth, maxHeight: MOST_HEIGHT };
    return { theme: this.#dark.matches ? "dark" : "light", containerDimensions };
  }

  async refresh(): Promise<void> {
    if (!this.#protocol || !("data" in this.props)) return;
    const values = Object.entries(await this.ask<Values>("read"));
    const changed = values.filter(([key, value]) => this.#shown.get(key) !== JSON.stringify(value));
    for (const [key, value] of changed) this.#shown.set(key, JSON.stringify(value));
    this.#protocol.show(Object.fromEntries(changed));
  }

  #setHeight(height: number): void {
    this.element.style.boxSizing = "content-box";
    this.element.style.height = `${Math.min(Math.max(height, LEAST_HEIGHT), MOST_HEIGHT)}px`;
  }

  #offer(content: Content): void {
    [this.#content, this.#frame, this.#protocol] = [JSON.stringify(content), undefined, undefined];
    const title = this.props.title || "App";
    if (!this.server) this.element.replaceChildren(`${title} (runs in the viewer)`);
    else if (!content.question) this.#start(content, title);
    else {
      const button = h("button", { class: "btn", type: "button" }, content.question);
      button.addEventListener("click", () => this.#start(content, title));
      this.element.replaceChildren(button);
    }
  }

  #start({ url, html, policy }: Content, title: string): void {
    this.#protocol = this.speak(this);
    this.#frame = url
      ? h("iframe", { sandbox: "allow-scripts allow-forms", referrerpolicy: "no-referrer", title, src: url })
      : sandbox(title, (target) => target.postMessage({ policy, html, title }, "*"));
    this.element.replaceChildren(this.#frame);
  }
}

/** The frames of one view. Without a server they are only outlines. */
export class Frames {
  readonly components: Components;
  readonly #live = new Set<Frame>();
  #due = false;

  constructor(server?: Server) {
    const speaking = (speak: (link: Link) => Protocol): Component<FrameProps> => ({
      styles,
      draw: (node) => {
        const frame: Frame = new Frame(node, speak, server, () => this.#live.delete(frame));
        this.#live.add(frame);
        return frame;
      },
    });
    this.components = {
      McpApp: speaking(mcpApp),
      WebAppFrameUrl: speaking(webApp),
      WebAppFrameSrcdoc: speaking(webApp),
    };
  }

  /** Data may have changed. */
  refresh(): void {
    if (this.#due || this.#live.size === 0) return;
    this.#due = true;
    setTimeout(() => {
      this.#due = false;
      for (const frame of this.#live) frame.refresh().catch(() => {});
    }, PACE_MS);
  }
}
