import type { Child, Component } from "../component.ts";
import { h, setAttribute, setText, toList } from "../dom.ts";

export const Tabs: Component<{ tabs: { title?: string; child?: Child }[] }> = {
  draw(context) {
    const bar = h("div", { class: "tab-bar", role: "tablist" });
    const element = h("div", "tabs", bar);
    const pairs: { tab: HTMLElement; panel: HTMLElement }[] = [];
    let selected = 0;

    const select = (index: number) => {
      selected = index;
      for (const [at, { tab, panel }] of pairs.entries()) {
        setAttribute(tab, "aria-selected", String(at === index));
        setAttribute(tab, "tabindex", at === index ? 0 : -1);
        panel.hidden = at !== index;
      }
    };
    const add = (index: number) => {
      const [tabId, panelId] = [`${context.uid}-tab${index}`, `${context.uid}-panel${index}`];
      const tab = h("button", { class: "tab", type: "button", role: "tab", id: tabId, "aria-controls": panelId });
      const panel = h("div", {
        class: "tab-panel",
        role: "tabpanel",
        id: panelId,
        "aria-labelledby": tabId,
        tabindex: 0,
      });
      tab.addEventListener("click", () => select(index));
      bar.append(tab);
      element.append(panel);
      pairs.push({ tab, panel });
      return { tab, panel };
    };
    bar.addEventListener("keydown", (event) => {
      const forward = bar.matches(":dir(rtl)") ? -1 : 1;
      const target = { ArrowRight: selected + forward, ArrowLeft: selected - forward, Home: 0, End: -1 }[event.key];
      if (target === undefined) return;
      event.preventDefault();
      select((target + pairs.length) % pairs.length);
      pairs[selected]?.tab.focus();
    });

    return {
      element,
      control: bar,
      update(props) {
        const tabs = toList(props.tabs);
        for (const [index, { title, child }] of tabs.entries()) {
          const { tab, panel } = pairs[index] ?? add(index);
          setText(tab, title);
          context.place(panel, child);
        }
        for (const { tab, panel } of pairs.splice(tabs.length)) {
          tab.remove();
          panel.remove();
        }
        select(Math.max(0, Math.min(selected, tabs.length - 1)));
      },
    };
  },
};
