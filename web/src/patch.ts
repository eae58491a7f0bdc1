// What the engine tells the view to do. A batch of patches crosses the WebAssembly boundary as one JSON string.

/** One component on the screen. A template makes one node for each item. Numbers are never reused. */
export type NodeId = number;

/**
 * A component's properties with every binding and call resolved. Wherever the catalog declares them,
 * at any depth, a child is `{"@node": id}`, a child list `{"@nodes": ids}` and an action
 * `{"@action": handle}`. `@checks` lists the checks that fail now and `@accessibility` is resolved.
 * `@bound` names the properties that input can be written to, and `@computed` the others whose value
 * comes from data, which may be what the user typed. A property without a value is absent, and a
 * value is coerced to the type that the catalog declares.
 */
export type Props = Record<string, unknown>;

export interface FailedCheck {
  message: string;
  severity: "error" | "warning" | "info";
}

export type Patch =
  | ["open", surfaceId: string]
  /** Drops the surface and every node in it. */
  | ["close", surfaceId: string]
  /** Null leaves the surface empty. */
  | ["root", surfaceId: string, node: NodeId | null]
  /**
   * Children come before their parent. `component` is null for one that is named and has not arrived:
   * a new node takes its place when it does, and `Engine.settle` takes it out if it never does.
   */
  | ["create", node: NodeId, componentId: string, component: string | null, props: Props, catalogId?: string]
  /** Only the properties that changed; null takes one away. */
  | ["update", node: NodeId, props: Props]
  /** Edits the child list in a top-level property. A node that is taken out and put in again has moved. */
  | ["splice", node: NodeId, property: string, start: number, deleteCount: number, inserted: NodeId[]]
  /** Nodes that are gone for good, descendants included, after the patches that detached them. */
  | ["remove", nodes: NodeId[]];
