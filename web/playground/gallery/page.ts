import { CodeXml, Play } from "lucide";
import { drawIcon, h, setText } from "weft-ui";
import { compile, loadCompiler, stream } from "../compile.ts";
import type { Page } from "../main.ts";
import { play } from "../player.ts";
import { button } from "../widgets.ts";
import { type Example, examples } from "./examples.ts";

const SETUP = { format: "express", catalogs: ["extended"] };
const TOKENS_A_SECOND = 150;

export async function createPage(): Promise<Page> {
  await loadCompiler();
  const intro = h(
    "header",
    {},
    h("h2", {}, "Gallery"),
    h("p", {}, "Model-written replies with made-up data. Each is live: use it, replay it as a stream, or edit it."),
  );
  return { element: h("div", "gallery", intro, h("div", "exhibits", ...examples.map(exhibit))) };
}

function exhibit({ id, title, request, reply }: Example): HTMLElement {
  const view = h("weft-view");
  const sent = h("p", { class: "sent", role: "status" });
  view.addEventListener("weft-action", ({ detail }) =>
    setText(sent, `Sent ${detail.name} ${JSON.stringify(detail.context)}`),
  );
  void view.apply(compile(reply, SETUP).messages);

  let playing = new AbortController();
  const replay = button("Replay", Play, async () => {
    playing.abort();
    playing = new AbortController();
    // The exhibits below stay where they are.
    view.style.minHeight = `${view.offsetHeight}px`;
    setText(sent, "");
    void view.reset();
    const compiler = stream(SETUP);
    const whole = await play(
      reply,
      () => TOKENS_A_SECOND,
      playing.signal,
      (piece) => view.apply(compiler.push(piece).messages),
    );
    const { messages } = compiler.finish();
    if (!whole) return;
    await view.apply(messages);
    view.style.minHeight = "";
  });
  const edit = h(
    "a",
    { class: "button", href: `#editor/${id}`, "aria-label": `Edit ${title}` },
    drawIcon(CodeXml),
    "Edit",
  );
  replay.ariaLabel = `Replay ${title}`;
  const head = h("header", {}, h("div", {}, h("h3", {}, title), h("q", {}, request)), replay, edit);
  return h("article", { class: "exhibit", "data-example": id }, head, view, sent);
}
