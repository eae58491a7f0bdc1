import type { Action, Child } from "weft-ui";

/** The properties that the catalog in shop.js declares. */
export interface StepperProps {
  label: string;
  value: number;
  child: Child;
  action: Action;
}
