import type { Component } from "../component.ts";
import { h, setAttribute, setText, toText } from "../dom.ts";
import { drawIcon, icon } from "../icons.ts";
import { drawMedia } from "../media.ts";

export const Icon: Component<{ name: string | { svgPath?: string } }> = {
  draw() {
    const element = h("span", "icon");
    return {
      element,
      update({ name = "" }, changed) {
        const named = typeof name !== "object";
        const label =
          named &&
          toText(name)
            .replace(/([a-z])([A-Z])|[_-]/g, "$1 $2")
            .toLowerCase();
        setAttribute(element, "role", "img");
        setAttribute(element, "aria-label", label || "icon");
        if (!("name" in changed)) return;
        if (!named) element.replaceChildren(drawIcon([["path", { d: name.svgPath, class: "solid" }]]));
        else element.replaceChildren(/^\p{Extended_Pictographic}/u.test(name) ? name : icon(toText(name)));
      },
    };
  },
};

export const Image: Component<{ url: string; description: string; fit: string; variant: string }> = {
  draw(context) {
    const element = h("div", "media image");
    return {
      element,
      update({ url, description, fit, variant = "mediumFeature" }) {
        setAttribute(element, "data-variant", variant);
        setAttribute(element, "data-fit", fit);
        drawMedia(element, { kind: "image", url: toText(url), description: toText(description) }, context);
      },
    };
  },
};

export const Video: Component<{ url: string; posterUrl: string }> = {
  draw(context) {
    const element = h("div", "media video");
    return {
      element,
      update({ url, posterUrl }) {
        drawMedia(element, { kind: "video", url: toText(url), description: "", poster: toText(posterUrl) }, context);
      },
    };
  },
};

export const AudioPlayer: Component<{ url: string; description: string }> = {
  draw(context) {
    const [label, frame] = [h("div", "label"), h("div", "media")];
    return {
      element: h("div", "audio", label, frame),
      update({ url, description }) {
        setText(label, description);
        drawMedia(frame, { kind: "audio", url: toText(url), description: toText(description) }, context);
      },
    };
  },
};
