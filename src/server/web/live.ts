import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "hono";
import { stream } from "hono/streaming";

export interface Source<News> {
  /** What is new since the last call, if anything. */
  next(): News | undefined | Promise<News | undefined>;
  close(): void;
}

/** Sends a line of JSON whenever the source wakes it. A burst, or a slow reader, gets fewer and larger lines. */
export function live<News>(context: Context, open: (wake: () => void) => Source<News>): Response {
  context.header("content-type", "application/x-ndjson");
  if (context.req.method === "HEAD") return context.body(null);
  let woken = Promise.withResolvers<void>();
  const source = open(() => woken.resolve());
  return stream(context, async (out) => {
    out.onAbort(() => woken.resolve());
    try {
      while (!out.aborted) {
        woken = Promise.withResolvers();
        const began = performance.now();
        const news = await source.next();
        // Resting as long as it worked leaves the processor to the team.
        const rested = sleep(performance.now() - began);
        if (news) await out.writeln(JSON.stringify(news));
        await Promise.all([woken.promise, rested]);
      }
    } finally {
      source.close();
    }
  });
}
