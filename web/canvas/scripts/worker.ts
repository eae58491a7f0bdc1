// What a script runs in. Its source is sent to the sandbox, so it may use nothing outside itself.

import type { Json, UserAction } from "weft-ui";

type Data = Record<string, Json>;
type Write = { surface: string; path: string; value: Json };
export type Failure = { message: string; line?: number };

export interface ToWorker {
  run?: { code: string; data: Data };
  /** `stored` is the last batch of this script's writes that `data` has. */
  change?: { data: Data; stored: number; actions: UserAction[] };
}

export interface FromWorker {
  set?: { batch: number; writes: Write[] };
  outcome?: { result?: Json; logs: string[]; running: boolean };
  failure?: Failure & { logs: string[] };
  ended?: boolean;
  pong?: boolean;
}

export function runtime(port: MessagePort): void {
  const [BATCH_MS, LOGS, LOG_CHARS] = [50, 100, 2_000];
  const { setTimeout: later, clearTimeout: cancel, setInterval: repeat } = globalThis;
  // biome-ignore lint/security/noGlobalEval: running the agent's script is this sandbox's purpose.
  const evaluate = globalThis.eval;
  const send = (message: FromWorker) => port.postMessage(JSON.stringify(message));
  const [timers, listeners, logs] = [new Set<unknown>(), new Set<(action: UserAction) => void>(), [] as string[]];
  const due = new Map<string, Write>();
  let [data, unstored, batch, answered, stopped] = [
    {} as Data,
    [] as { batch: number; writes: Write[] }[],
    0,
    false,
    false,
  ];

  const keys = (path: string) =>
    path
      .split("/")
      .filter(Boolean)
      .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const copy = (value: unknown) => JSON.parse(JSON.stringify(value) ?? "null");

  function put({ surface, path, value }: Write): void {
    const steps = [surface, ...keys(path)];
    let at = data;
    for (const [index, key] of steps.slice(0, -1).entries()) {
      if (!Object.hasOwn(at, key) || typeof at[key] !== "object" || !at[key]) {
        at[key] = /^\d+$/.test(steps[index + 1] ?? "") ? [] : {};
      }
      at = at[key] as Data;
    }
    const last = steps.at(-1) ?? "";
    if (value === null && !Array.isArray(at) && steps.length > 1) delete at[last];
    else at[last] = copy(value);
  }

  function surfaceOf(named?: string): string {
    const ids = Object.keys(data);
    const id = named ?? (ids.length === 1 ? ids[0] : "main");
    if (id && ids.includes(id)) return id;
    throw new Error(`there is no surface "${id}"; the canvas has ${JSON.stringify(ids)}`);
  }

  function flush(): void {
    if (due.size === 0) return;
    const set = { batch: ++batch, writes: [...due.values()] };
    unstored.push(set);
    due.clear();
    send({ set });
  }

  const isRunning = () => !stopped && timers.size + listeners.size > 0;

  function fail(error: unknown, line?: number): void {
    const inStack = /script\.js:(\d+)/.exec(String((error as Error | null)?.stack))?.[1];
    flush();
    send({ failure: { message: String(error).slice(0, LOG_CHARS), line: inStack ? Number(inStack) : line, logs } });
  }

  function run(code: string): void {
    let isPlain = true;
    try {
      evaluate(`throw 0;${code}`);
    } catch (error) {
      isPlain = error === 0;
    }
    // On the script's first line, so that line numbers stay true.
    const value = evaluate(`${isPlain ? code : `(async () => {${code}\n})()`}\n//# sourceURL=script.js`);
    Promise.resolve(value)
      .then((result) => {
        flush();
        send({ outcome: { result: copy(result), logs, running: isRunning() } });
        answered = true;
      })
      .catch(fail);
  }

  const weft = {
    get(path = "/", surface?: string): Json | undefined {
      const step = (at: Json | undefined, key: string) => (at as Data | undefined)?.[key];
      return structuredClone(keys(path).reduce(step, data[surfaceOf(surface)]));
    },
    set(path: string, value: Json, surface?: string): void {
      if (stopped) return;
      const write = { surface: surfaceOf(surface), path: path.startsWith("/") ? path : `/${path}`, value: copy(value) };
      put(write);
      const key = JSON.stringify([write.surface, write.path]);
      due.delete(key);
      due.set(key, write);
    },
    onAction(listener: (action: UserAction) => void): () => void {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    stop(): void {
      stopped = true;
    },
  };

  function log(...values: unknown[]): void {
    const text = values.map((value) => (typeof value === "object" ? JSON.stringify(value) : String(value)));
    if (logs.length < LOGS) logs.push(text.join(" ").slice(0, LOG_CHARS));
  }

  const timer =
    (start: (step: () => void, ms?: number) => unknown, once: boolean) =>
    (step: (...values: unknown[]) => void, ms?: number, ...values: unknown[]) => {
      const id = start(() => {
        if (once) timers.delete(id);
        if (!stopped) step(...values);
      }, ms);
      timers.add(id);
      return id;
    };
  const clear = (id: number) => timers.delete(id) && cancel(id);
  Object.assign(globalThis, { weft, setTimeout: timer(later, true), setInterval: timer(repeat, false) });
  Object.assign(globalThis, { clearTimeout: clear, clearInterval: clear });
  Object.assign(console, { log, info: log, warn: log, error: log });

  // A syntax error has its line only when nothing catches it.
  addEventListener("error", (event) => {
    event.preventDefault();
    fail(event.error ?? event.message, event.lineno);
  });
  addEventListener("unhandledrejection", (event) => fail(event.reason));
  repeat(() => {
    flush();
    if (answered && !isRunning()) send({ ended: true });
  }, BATCH_MS);
  port.onmessage = ({ data: { run: order, change } }: MessageEvent<ToWorker>) => {
    if (order) {
      data = order.data;
      run(order.code);
    } else if (change) {
      data = change.data;
      unstored = unstored.filter((set) => set.batch > change.stored);
      for (const write of [...unstored.flatMap((set) => set.writes), ...due.values()]) put(write);
      for (const action of stopped ? [] : change.actions) for (const listener of listeners) listener(action);
    } else send({ pong: true });
  };
}
