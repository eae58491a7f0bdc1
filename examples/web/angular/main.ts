// Templates are compiled in the browser here, which keeps the example small. With Angular's CLI, drop this import.
import "@angular/compiler";
import {
  ApplicationRef,
  Component,
  CUSTOM_ELEMENTS_SCHEMA,
  createComponent,
  type ElementRef,
  inject,
  signal,
  ViewChild,
} from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";
import { type AppComponentProps, hostedComponent, type WeftEvents } from "weft-ui";
import { answer, catalog, functions, opening } from "../shop.js";
import type { StepperProps } from "../stepper.ts";

@Component({
  selector: "shop-stepper",
  template: `@if (given(); as given) {
    <div class="stepper">
      <span>{{ given.props.label }}: {{ given.props.value }}</span>
      <button (click)="given.input('value', (given.props.value ?? 0) + 1)">More</button>
      <div #slot></div>
      <button (click)="given.props.action?.($event)">Order</button>
    </div>
  }`,
})
class Stepper {
  readonly given = signal<AppComponentProps<StepperProps> | undefined>(undefined);

  @ViewChild("slot") set slot(slot: ElementRef<HTMLElement> | undefined) {
    slot?.nativeElement.append(this.given()?.props.child ?? "");
  }
}

function stepper(app: ApplicationRef) {
  return hostedComponent<StepperProps, HTMLElement>(
    () => {
      const component = createComponent(Stepper, { environmentInjector: app.injector });
      app.attachView(component.hostView);
      return {
        element: component.location.nativeElement,
        update: (given) => component.instance.given.set(given),
        dispose: () => component.destroy(),
      };
    },
    (outlet) => outlet,
  );
}

@Component({
  selector: "app-root",
  schemas: [CUSTOM_ELEMENTS_SCHEMA],
  template: `<weft-view
    [catalogs]="catalogs"
    [components]="components"
    [functions]="functions"
    [messages]="messages()"
    (weft-action)="onAction($event)"
  />`,
})
class App {
  readonly catalogs = [catalog];
  readonly components = { Stepper: stepper(inject(ApplicationRef)) };
  readonly functions = functions;
  readonly messages = signal(opening);

  onAction(event: WeftEvents["weft-action"]) {
    this.messages.update((before) => [...before, answer(event.detail)]);
  }
}

await bootstrapApplication(App);
