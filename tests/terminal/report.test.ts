import { expect, test } from "vitest";
import { done, report, scratchTeam, writeFile } from "../support/team.ts";

test("a team that only reports puts its report alone on stdout", async () => {
  const findings = [{ severity: "Major", title: "The token is logged", file: "src/answer.js", line: 1 }];
  const team = await scratchTeam({ play: () => [report("DONE", { summary: "One problem.", findings })] });
  team.put({ "src/answer.js": "module.exports = 6 * 7;\n" });
  const { code, stdout, stderr } = await team.cli("ask", "code-reviewer", "Is it sound?", ...team.flags);
  expect(stdout).toBe(
    "One problem.\n\n## Findings\n\n- Major: The token is logged (src/answer.js:1) [code-reviewer]\n",
  );
  expect([code, stderr]).toEqual([1, expect.stringContaining("1 blocking finding.")]);
});

test("the proposal for auto shows its flows as alternatives, and every role that may be paid", async () => {
  const team = await scratchTeam();
  const { stdout } = await team.cli("run", "Add password reset", ...team.flags, "--dry-run");
  expect(stdout.match(/(?<=[├└] )\w+/g)).toEqual(["direct", "reviewed", "bugfix", "standard", "secure"]);
  expect(stdout).toMatch(/standard +architect \+ skeptic → engineer \+ skeptic\n/);
  for (const role of ["learning-extractor", "orchestration-planner", "perf-analyst"]) expect(stdout).toContain(role);
});

test("a failed task shows its first failure and the totals, however much was printed between them", async () => {
  const check = "if test -e src/bad.js; then seq 100; echo 'not ok 1 - the cause'; seq 100; echo 'fail 1'; exit 1; fi";
  const team = await scratchTeam({
    tasks: [{ id: "api" }],
    files: { "check.sh": check },
    config: { checks: { test: "sh check.sh" } },
    play: ({ n }) => [writeFile("src/bad.js", `${n};\n`), done],
  });
  await team.run();
  const { stdout } = await team.cli("status");
  expect(stdout).toMatch(/not ok 1 - the cause[\s\S]*fail 1[\s\S]*ropeteam retry scratch api/);
  expect(stdout.split("\n").length).toBeLessThan(50);
});
