// Images, video and audio, behind the view's media policy.

import type { Context } from "./component.ts";
import { h, setAttribute } from "./dom.ts";
import { icon } from "./icons.ts";
import { words } from "./words.ts";

export type MediaContext = Pick<Context, "mediaAccess" | "allowMedia">;

export interface Media {
  kind: "image" | "video" | "audio";
  url: string;
  description: string;
  poster?: string;
}

const ICONS = { image: "photo", video: "play", audio: "volumeUp" };
const shown = new WeakMap<Element, string>();

/** Fills `frame` with the media, or with a button that names its host and loads it. */
export function drawMedia(frame: HTMLElement, media: Media, context: MediaContext): void {
  const access = media.url ? context.mediaAccess(media.url) : "empty";
  const key = `${access} ${media.url}`;
  if (shown.get(frame) !== key) {
    shown.set(frame, key);
    if (access === "allowed") frame.replaceChildren(player(frame, media));
    else if (access === "ask") frame.replaceChildren(consent(frame, media, context));
    else frame.replaceChildren(access === "empty" ? h("span", "veil", icon(ICONS[media.kind])) : missing(media));
  }
  const content = frame.firstElementChild as HTMLElement;
  if (content.localName === "img") setAttribute(content, "alt", media.description);
  else if (content.matches("video, audio")) setAttribute(content, "aria-label", media.description || undefined);
  else if (content.localName === "button") setAttribute(content, "aria-description", media.description || undefined);
  if (content.localName === "video") {
    setAttribute(content, "poster", context.mediaAccess(media.poster ?? "") === "allowed" && media.poster);
  }
}

function player(frame: HTMLElement, media: Media): HTMLElement {
  const element =
    media.kind === "image"
      ? h("img", { loading: "lazy", decoding: "async", referrerpolicy: "no-referrer", src: media.url })
      : h(media.kind, { controls: true, playsinline: true, preload: "metadata", src: media.url });
  element.addEventListener("error", () => element.parentNode === frame && element.replaceWith(missing(media)));
  return element;
}

function consent(frame: HTMLElement, media: Media, context: MediaContext): HTMLElement {
  const { host } = new URL(media.url, document.baseURI);
  const name = `${words.load[media.kind]} ${host}`;
  const button = h(
    "button",
    { class: "veil", type: "button", title: name, "aria-label": name },
    icon(ICONS[media.kind]),
    h("span", "veil-action", words.load[media.kind]),
    " ",
    h("span", "veil-host", ...host.split(/(?=\.)/).flatMap((part) => [h("wbr"), part])),
  );
  button.addEventListener("click", (event) => {
    if (!event.isTrusted) return;
    event.stopPropagation();
    event.preventDefault();
    context.allowMedia(media.url);
    drawMedia(frame, media, context);
    const loaded = frame.firstElementChild as HTMLElement;
    if (media.kind === "image") loaded.tabIndex = -1;
    loaded.focus({ preventScroll: true });
  });
  // Buttons do not nest: inside another, the press belongs to the outer one.
  queueMicrotask(() => {
    button.disabled = frame.closest("button") !== null;
  });
  return button;
}

function missing({ kind, description }: Media): HTMLElement {
  const name = description || words.unavailable[kind];
  return h(
    "span",
    { class: "veil", role: "img", "aria-label": name },
    icon(ICONS[kind]),
    h("span", "veil-host", words.unavailable[kind]),
  );
}
