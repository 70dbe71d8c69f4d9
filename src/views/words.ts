// Phrases that the terminal, the dashboard and the pull request share.
import type { TaskView } from "./task.ts";

export function duration(seconds: number): string {
  if (seconds < 59.5) return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function timeOf({ startedAt, finishedAt }: TaskView): string {
  return startedAt === undefined || finishedAt === undefined ? "" : duration((finishedAt - startedAt) / 1000);
}

/** An agent that is a command may be long, and may hold what is nobody else's business. */
export function playerName({ agent = "", model }: { agent?: string; model?: string }): string {
  return [agent.replace(/:.*/s, ""), model].filter(Boolean).join(" ");
}

const PROOFS = { red: "tests failed first", regression: "regression test proven" };
const WAIVERS: Record<string, string> = { "gate-change": "changed tests", "no-regression-test": "no regression test" };

/** What held, or did not, for a task. */
export function evidenceOf(task: TaskView): string[] {
  const expected = task.proofs.includes("red") && !task.commit;
  return [
    ...task.proofs.map((proof) => PROOFS[proof]),
    ...(expected
      ? []
      : task.checks.map(
          ({ name, verdict }) => `${name} ${verdict === "tolerated" ? "has only accepted failures" : verdict}`,
        )),
    ...task.checks.flatMap(({ flaky = [] }) => flaky.map((name) => `flaky: ${name}`)),
    ...(task.untried ? ["not tried in a browser"] : []),
    ...(task.unchecked ? ["unchecked"] : []),
    ...task.reviews.map(
      ({ role, approved, untried }) =>
        `${role} ${approved ? (untried ? "did not try it in a browser" : "approved") : "objected"}`,
    ),
    ...Object.entries(task.waivers).map(([waiver, by]) => `${WAIVERS[waiver]} accepted by ${by}`),
  ];
}
