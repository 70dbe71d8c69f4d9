import { useEffect, useState, useSyncExternalStore } from "react";
import type { OperationName } from "../../src/conductor/operations.ts";

const RETRY_MS = 1500;

/** `route` is below the list of teams. */
export function address(route: string[], query: Record<string, string> = {}): string {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  return `${["/api/teams", ...route.map(encodeURIComponent)].join("/")}?${new URLSearchParams({ ...query, token })}`;
}

/** Rejects with words for the user. */
async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch(() => {
    throw new Error("The dashboard's server does not answer. Is `ropeteam web` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function post(route: string[], input: unknown = {}): Promise<void> {
  await request(address(route), { method: "POST", body: JSON.stringify(input) });
}

export function operate(team: string, name: OperationName, input: unknown): Promise<void> {
  return post([team, "operations", name], input);
}

export async function get<Value>(url: string, signal?: AbortSignal): Promise<Value> {
  return (await request(url, { signal })).json();
}

/** With both, the value is the last that was known. */
export interface Loaded<Value> {
  value?: Value;
  problem?: string;
}

export function useFetched<Value>(url: string): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  useEffect(() => {
    const leaving = new AbortController();
    get<Value>(url, leaving.signal).then(
      (value) => setLoaded({ value }),
      (error: Error) => leaving.signal.aborted || setLoaded({ problem: error.message }),
    );
    return () => leaving.abort();
  }, [url]);
  return loaded;
}

async function readLines(url: string, signal: AbortSignal, onLine: (line: string) => void): Promise<void> {
  const reader = (await request(url, { signal })).body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let start = ""; ; ) {
    const chunk = await reader?.read().catch(() => undefined);
    if (!chunk || chunk.done) throw new Error("The connection was lost. Trying again.");
    const lines = chunk.value.split("\n");
    lines[0] = start + lines[0];
    start = lines.pop() ?? "";
    for (const line of lines) onLine(line);
  }
}

function onVisibility(changed: () => void): () => void {
  document.addEventListener("visibilitychange", changed);
  return () => document.removeEventListener("visibilitychange", changed);
}

/** Folds a stream's lines into a value, from nothing at each new connection. `fold` must be a constant. */
export function useLive<Value, News>(
  url: string,
  fold: (before: Value | undefined, news: News) => Value,
): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  // A browser allows six connections to one server, so hidden tabs give theirs up.
  const hidden = useSyncExternalStore(onVisibility, () => document.hidden);
  useEffect(() => {
    if (hidden) return;
    const leaving = new AbortController();
    function connect(): void {
      let value: Value | undefined;
      readLines(url, leaving.signal, (line) => {
        value = fold(value, JSON.parse(line));
        setLoaded({ value });
      }).catch((error: Error) => {
        if (leaving.signal.aborted) return;
        setLoaded((last) => ({ ...last, problem: error.message }));
        setTimeout(connect, RETRY_MS);
      });
    }
    connect();
    return () => leaving.abort();
  }, [url, fold, hidden]);
  return loaded;
}
