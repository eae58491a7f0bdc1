// The playground's frame: its token, its theme, and which page shows. Each page loads when it is first opened.

import { Moon, Sun } from "lucide";
import { h, setAttribute } from "weft-ui";
import { saved } from "./saved.ts";
import { iconButton, notice } from "./widgets.ts";
import "./styles/index.css";

export interface Page {
  element: HTMLElement;
  /** Called on each visit, with what follows the page's name in the address, as in `#editor/sales`. */
  visit?(detail: string): void;
}

const loaders: Record<string, () => Promise<{ createPage(): Promise<Page> }>> = {
  chat: () => import("./chat/page.ts"),
  editor: () => import("./editor/page.ts"),
  gallery: () => import("./gallery/page.ts"),
};
const pages = new Map<string, Promise<Page>>();
const main = document.querySelector("main") as HTMLElement;

async function route(): Promise<void> {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    saved.set("token", token);
    history.replaceState(null, "", "#chat");
    if (pages.has("chat")) return location.reload();
  }
  const { hash } = location;
  const [wanted = "", detail = ""] = hash.slice(1).split("/");
  const name = Object.hasOwn(loaders, wanted) ? wanted : "chat";
  for (const link of document.querySelectorAll<HTMLAnchorElement>(".top nav a")) {
    setAttribute(link, "aria-current", link.hash === `#${name}` && "page");
  }
  if (!pages.has(name)) pages.set(name, open(name));
  const page = await pages.get(name);
  if (!page || location.hash !== hash) return;
  if (!page.element.isConnected) main.append(page.element);
  for (const child of main.children) setAttribute(child, "hidden", child !== page.element);
  page.visit?.(detail);
}

async function open(name: string): Promise<Page> {
  try {
    return await (await (loaders[name] as (typeof loaders)[string])()).createPage();
  } catch (error) {
    return { element: h("div", "failure", notice(`The ${name} could not be opened. ${(error as Error).message}`)) };
  }
}

function themeButton(): HTMLElement {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const show = () => {
    root.dataset.theme = saved.get("theme") ?? (system.matches ? "dark" : "light");
  };
  system.addEventListener("change", show);
  show();
  const button = iconButton("Switch between light and dark", [Moon, Sun], () => {
    saved.set("theme", root.dataset.theme === "dark" ? "light" : "dark");
    show();
  });
  button.classList.add("theme");
  return button;
}

document.querySelector(".top")?.append(themeButton());
addEventListener("hashchange", route);
void route();
