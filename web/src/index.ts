export type * from "./component.ts";
export { arrange, h, setAttribute, setText, toList, toText } from "./dom.ts";
export type { FailedCheck } from "./patch.ts";
