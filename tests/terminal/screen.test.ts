import { visibleWidth } from "@earendil-works/pi-tui";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Screen } from "../../src/terminal/screen.ts";
import { painter } from "../../src/text/output.ts";
import { scratchTeam } from "../support/team.ts";

const KEYS = { enter: "\r", down: "\x1b[1;2B", up: "\x1b[1;2A", tasks: "\x14", pageUp: "\x1b[5~", pageDown: "\x1b[6~" };
/** What the input draws its cursor with. The library takes these out. */
const CURSOR = /\p{Cc}_pi:[^\p{Cc}]*\p{Cc}/gu;
const question = (id, text = "Well?") => ({ id, kind: "blocked", text });

async function plannedView() {
  const team = await scratchTeam({ tasks: [{ id: "ada" }, { id: "bob", after: ["ada"] }] });
  await team.create();
  return team.view();
}

function screenOf(view, { rows = 24, said = [], refusal = undefined } = {}) {
  const calls = [];
  const source = { view, seconds: 0, recent: [], conversation: () => said };
  const screen = new Screen({
    source,
    paint: painter({ isTTY: false }),
    height: () => rows,
    redraw() {},
    leave() {},
    async operate(...call) {
      calls.push(call);
      if (refusal) throw new Error(refusal);
      return "Done.";
    },
  });
  const draw = (width = 80) => screen.render(width).map((line) => line.replace(CURSOR, ""));
  function press(...keys) {
    for (const key of keys) {
      draw();
      screen.handleInput(key);
    }
  }
  return { source, calls, draw, press };
}

test("every page fills its window exactly, and holds no control character of an agent's", async () => {
  const view = await plannedView();
  const pieces = [
    "\x1b[2J",
    "\x1b]0;",
    "\x07",
    "\x9b",
    "\r",
    "\n",
    "\t",
    "\u202e",
    "漢",
    "🙂",
    "word ",
    "x".repeat(90),
  ];
  const words = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 30 });
  const keys = fc.array(fc.constantFrom(...Object.values(KEYS)), { maxLength: 4 });
  fc.assert(
    fc.property(
      words,
      keys,
      fc.integer({ min: 8, max: 140 }),
      fc.integer({ min: 3, max: 40 }),
      (text, pressed, width, rows) => {
        const noisy = {
          ...view,
          goal: text,
          questions: [question("q1", text), question("q2", text)],
          members: view.members.map((member) => ({ ...member, status: "working", model: text })),
          tasks: view.tasks.map((task) => ({ ...task, status: "failed", note: text })),
        };
        const said = [
          { kind: "prompt", text },
          { kind: "text", text },
          { kind: "tool-started", tool: text, detail: text },
          { kind: "tool-ended", output: text },
        ];
        const { source, draw, press } = screenOf(noisy, { rows, said });
        source.recent = [{ seconds: 1, tone: "plain", subject: "ada", text }];
        press(...pressed);
        const lines = draw(width);
        expect(lines).toHaveLength(rows);
        for (const line of lines) {
          expect(visibleWidth(line)).toBeLessThanOrEqual(width);
          expect(line.replaceAll("\x1b[0m", "")).not.toMatch(/[\p{Cc}\u202e]/u);
        }
      },
    ),
    { seed: 7, numRuns: 200 },
  );
});

test("text that is typed for one never goes to another", async () => {
  const view = await plannedView();
  const { source, calls, press } = screenOf(view);
  press("y");
  source.view = { ...view, questions: [question("q1")] };
  press("es", KEYS.enter, "n");
  source.view = { ...view, questions: [question("q2")] };
  press("o", KEYS.enter);
  expect(calls).toEqual([
    ["send_message", { to: "ada", text: "yes" }],
    ["answer", { question: "q1", text: "no" }],
  ]);
});

test("a paste is one message, and comes back if it is refused", async () => {
  const { calls, draw, press } = screenOf(await plannedView(), { refusal: "ada is wound down." });
  press("\x1b[200~one\r\ntwo\x1b[201~", KEYS.enter);
  expect(calls).toEqual([["send_message", { to: "ada", text: "one two" }]]);
  await expect.poll(() => draw().join("\n")).toMatch(/ada is wound down\.[\s\S]*To ada › one two/);
});

test("among many, the members at work and the failed task are in sight, and the last task can be reached", async () => {
  const view = await plannedView();
  const { draw, press } = screenOf({
    ...view,
    members: Array.from({ length: 64 }, (_, n) => ({
      ...view.members[0],
      name: `m${n}`,
      status: n % 31 ? "idle" : "working",
    })),
    tasks: Array.from({ length: 2000 }, (_, n) => ({
      ...view.tasks[0],
      id: `t${n}`,
      status: n === 1500 ? "failed" : "completed",
    })),
  });
  expect(draw().join("\n")).toMatch(/Stuck[\s\S]*t1500[\s\S]*m31 .*working[\s\S]*m62 .*working/);
  press(KEYS.tasks, ...Array(120).fill(KEYS.pageDown));
  expect(draw().join("\n")).toContain("t1999");
});
