import fs from "node:fs";
import { beforeEach, describe, expect, test } from "vitest";
import { MAXIMUM } from "../../src/core/plan.ts";
import { runCommand } from "../../src/workspace/command.ts";
import { openSandbox } from "../../src/workspace/open-sandbox.ts";
import { needSandbox } from "../support/programs.ts";
import { runIn } from "../support/run-in.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

beforeEach((context) => needSandbox(context));

describe.each([true, false])("with the sandbox %s", (sandbox) => {
  const run = (command, more = {}) => runIn(scratchFolder({ plain: "" }), command, { sandbox, ...more });

  test.each([
    ["true", "passed", 0],
    ["exit 2", "failed", 2],
    ["if", "failed", 2],
    ["echo 'exit 0' >&2; exit 1", "failed", 1],
    ["./plain", "broken", 126],
    ["no-such-program", "broken", 127],
    ["kill -KILL $$", "broken", 137],
    ["kill -KILL 0", "broken", undefined],
    ["echo \0", "broken", undefined],
  ])("`%s` has %s", async (command, ending, exitCode) => {
    const result = await run(command);
    expect([result.ending, result.exitCode]).toEqual([ending, exitCode]);
  });

  test("a missing folder is broken, with the reason", async () => {
    const result = await run("true", { cwd: "/no-such-folder" });
    expect(result).toMatchObject({ ending: "broken", output: expect.stringContaining("no-such-folder") });
  });

  test("both streams arrive in order as plain text, also through /dev", async () => {
    const command = String.raw`cat /dev/stdin; printf '\033[31mb\033[0m\a\r\n' > /dev/stderr; echo c > /dev/stdout`;
    expect((await run(command, { stdin: "ä\n" })).output).toBe("ä\nb\nc\n");
    expect((await run("true", { stdin: "unread".repeat(1e6) })).ending).toBe("passed");
  });

  test("a background child neither holds up the result nor survives", async () => {
    const dir = scratchFolder();
    const result = await runIn(
      dir,
      "setsid flock lock sh -c 'touch held; sleep 100' & until [ -e held ]; do sleep 0.01; done; echo done",
      { sandbox },
    );
    expect(result).toMatchObject({ ending: "passed", output: "done\n" });
    expect((await runIn(dir, "flock -n lock true")).ending).toBe("passed");
  });

  test("a command that hangs times out, even if it then exits 0", async () => {
    const result = await run("trap 'exit 0' TERM; echo started; sleep 100 & wait", { timeoutMs: 500 });
    expect(result).toMatchObject({ ending: "timed-out", output: expect.stringContaining("started") });
  });

  test("an abort ends the command and rejects", async () => {
    const cwd = scratchFolder();
    const abort = new AbortController();
    const confinement = { writable: [cwd], readable: [], hidden: [] };
    const request = { command: ": > started; sleep 100", cwd, env: {}, confinement, timeoutMs: Infinity };
    const result = runCommand(await openSandbox(sandbox), request, abort.signal);
    await expect.poll(() => fs.existsSync(`${cwd}/started`)).toBe(true);
    abort.abort(new Error("stopped"));
    await expect(result).rejects.toThrow("stopped");
  });
});

test("long output is cut in the middle, but read whole", async () => {
  const noise = "yes ééé | head -n 50000; head -c 3000000 /dev/zero | tr '\\0' x; echo";
  const result = await runIn(
    scratchFolder(),
    `echo first; ${noise}; printf 'not ok 1 - mid\\n1..1\\n'; ${noise}; echo last; exit 1`,
  );
  expect(Buffer.byteLength(result.output)).toBeLessThanOrEqual(MAXIMUM.outputBytes);
  expect(result.output).toMatch(/^first\n[é\n]+\[… output left out …\]\nx+\nlast\n$/);
  expect(result.tests).toEqual({ failed: ["mid"], passed: 0 });
});
