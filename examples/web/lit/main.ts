import { html, LitElement } from "lit";
import { customElement, property, state } from "lit/decorators.js";
import { type AppComponentProps, elementComponent, type WeftEvents } from "weft-ui";
import { answer, catalog, functions, opening } from "../shop.js";
import type { StepperProps } from "../stepper.ts";

type Given = AppComponentProps<StepperProps>;

@customElement("shop-stepper")
export class ShopStepper extends LitElement {
  @property({ attribute: false }) props: Given["props"] = {};
  declare input: Given["input"];

  // Without a shadow root, so that page.css applies.
  createRenderRoot() {
    return this;
  }

  render() {
    const { label, value = 0, child, action } = this.props;
    return html`<div class="stepper">
      <span>${label}: ${value}</span>
      <button @click=${() => this.input("value", value + 1)}>More</button>
      ${child}
      <button @click=${action}>Order</button>
    </div>`;
  }
}

const components = { Stepper: elementComponent<StepperProps>("shop-stepper") };

@customElement("shop-app")
export class ShopApp extends LitElement {
  @state() messages = opening;

  createRenderRoot() {
    return this;
  }

  onAction(event: WeftEvents["weft-action"]) {
    this.messages = [...this.messages, answer(event.detail)];
  }

  render() {
    return html`<weft-view
      .catalogs=${[catalog]}
      .components=${components}
      .functions=${functions}
      .messages=${this.messages}
      @weft-action=${this.onAction}
    ></weft-view>`;
  }
}
