import { elementComponent } from "../node_modules/weft-ui/dist/weft.js";
import { answer, catalog, functions, opening } from "../shop.js";

class ShopStepper extends HTMLElement {
  #label = document.createElement("span");
  #props;

  /** The view sets `props`, `input` and `checks` at every change. */
  set props(props) {
    if (!this.#props) {
      const more = button("More", () => this.input("value", this.#props.value + 1));
      const order = button("Order", (event) => this.#props.action(event));
      this.className = "stepper";
      this.append(this.#label, more, props.child, order);
    }
    this.#props = props;
    this.#label.textContent = `${props.label}: ${props.value}`;
  }
}
customElements.define("shop-stepper", ShopStepper);

function button(textContent, onclick) {
  return Object.assign(document.createElement("button"), { type: "button", textContent, onclick });
}

const view = document.querySelector("weft-view");
view.catalogs = [catalog];
view.functions = functions;
view.components = { Stepper: elementComponent("shop-stepper") };
view.addEventListener("weft-action", (event) => view.apply(answer(event.detail)));
await view.apply(opening);
