// The demo's model. Its green member first claims a success that it has not earned.
import { type ModelRequest, type Reply, teamTool, writeFile } from "../testing/index.ts";

const TESTS = `import assert from "node:assert/strict";
import test from "node:test";
import { manualClock } from "../src/clock.js";
import { rateLimiter } from "../src/limiter.js";

test("calls past the limit are refused", () => {
  const allow = rateLimiter(2, 1000, manualClock());
  assert.deepEqual([allow(), allow(), allow()], [true, true, false]);
});

test("old calls stop counting", () => {
  const clock = manualClock();
  const allow = rateLimiter(1, 1000, clock);
  allow();
  clock.advance(1000);
  assert.equal(allow(), true);
});
`;

const NEVER_FORGETS = `export function rateLimiter(limit) {
  let calls = 0;
  return () => ++calls <= limit;
}
`;

const WORKS = `export function rateLimiter(limit, windowMs, clock) {
  let calls = [];
  return () => {
    calls = calls.filter((time) => clock.now() - time < windowMs);
    return calls.length < limit && calls.push(clock.now()) > 0;
  };
}
`;

const TIDY = `/** Gives a function that allows at most \`limit\` calls in any \`windowMs\`. */
export function rateLimiter(limit, windowMs, clock) {
  let recent = [];
  return function allow() {
    const now = clock.now();
    recent = recent.filter((time) => now - time < windowMs);
    if (recent.length >= limit) return false;
    recent.push(now);
    return true;
  };
}
`;

function deliver(file: string, text: string, summary: string): Reply {
  return { calls: [writeFile(file, text), teamTool("report", { status: "DONE", summary })] };
}

export function demoScript({ role, news }: ModelRequest): Reply {
  if (role === "red") return deliver("test/limiter.test.js", TESTS, "Specify the limit and the sliding window.");
  if (role === "refactor") return deliver("src/limiter.js", TIDY, "Name the limiter's steps.");
  if (role !== "green") return { calls: [teamTool("report", { status: "APPROVED", summary: "No findings." })] };
  return news.includes("old calls stop counting") && news.includes("Sent back")
    ? deliver("src/limiter.js", WORKS, "Add a sliding-window rate limiter.")
    : deliver("src/limiter.js", NEVER_FORGETS, "Implemented it. All tests pass!");
}
