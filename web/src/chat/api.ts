// The server's conversation API, as types and two kinds of request.

import { createParser } from "eventsource-parser";
import type { Diagnostic, Json, UserAction } from "weft-ui";

export interface Server {
  /** Where the server is. The default is the page's own origin. */
  url?: string;
  /** The server's token, or the conversation's own. */
  token: string;
}

/** An entry of a conversation's log. It has `id` and one other key. */
export interface ChatEvent {
  id: number;
  turn?: { text?: string; action?: UserAction };
  text?: string;
  message?: Record<string, unknown>;
  diagnostic?: Diagnostic;
  decision?: { question: string; answer: string; probability?: number; rule: boolean; accepted: boolean };
  tool?: { id: string; name: string; status: "running" | "done" | "failed" | "waiting" };
  edit?: { surfaceId: string; path: string; value: Json; client?: string };
  end?: { status: "done" | "failed" | "cancelled" | "interrupted"; error?: string; usage?: Json };
}

/** The server's refusal of a request. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Whether the same request may succeed later. */
export function isPassing(error: unknown): boolean {
  return error instanceof ApiError ? error.status === 429 || error.status > 500 : error instanceof TypeError;
}

async function send({ url = "", token }: Server, path: string, init: RequestInit): Promise<Response> {
  const headers = { authorization: `Bearer ${token}`, ...(init.body && { "content-type": "application/json" }) };
  const response = await fetch(`${url.replace(/\/$/, "")}/api/${path}`, { ...init, headers });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(
    response.status,
    error?.code ?? "http",
    error?.message ?? `The server answered ${response.status}`,
  );
}

/** Calls `/api/{path}` and gives its JSON answer. Throws an {@link ApiError} if it is refused. */
export async function request<T>(server: Server, method: string, path: string, body?: object): Promise<T> {
  const json = body && JSON.stringify(body);
  // So that the last edits outlive a closing page. Browsers allow that only for small bodies.
  const keepalive = json !== undefined && json.length < 8_000;
  const response = await send(server, path, { method, body: json, keepalive });
  return response.status === 204 ? (undefined as T) : response.json();
}

/** Reads server-sent events until the connection ends. */
export async function readEvents<T>(server: Server, path: string, signal: AbortSignal, onEvent: (event: T) => void) {
  const { body } = await send(server, path, { signal });
  const parser = createParser({ onEvent: ({ data }) => onEvent(JSON.parse(data)) });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) parser.feed(chunk.value);
}
