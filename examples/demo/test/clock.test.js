import assert from "node:assert/strict";
import test from "node:test";
import { manualClock } from "../src/clock.js";

test("the clock moves only when told to", () => {
  const clock = manualClock(5);
  clock.advance(10);
  assert.equal(clock.now(), 15);
});
