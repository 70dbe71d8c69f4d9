import { getMember } from "../../src/core/lookup.ts";
import { initialState } from "../../src/core/state.ts";
import { step } from "../../src/core/step.ts";
import { planOf } from "../support/plan.ts";

/** The core alone, past its baseline, with the test playing every job. */
export function drivenTeam(tasks, more) {
  const state = initialState(planOf(tasks, more), {}, 0);
  const send = (command, now = state.clock.now) => step(state, command, now).reply;
  const jobs = (kind) => [...state.jobs.values()].filter((job) => job.kind === kind);
  const finish = (job, outcome) => send({ type: "finishJob", job: job.id, outcome });
  const check = (ending, extra) => finish(jobs("check")[0], { ending, output: "", ms: 1, ...extra });
  const as = (name, action) =>
    send({ ...action, by: name === "user" ? { name } : { name, turn: getMember(state, name).turn?.job } });
  const endTurn = (name, outcome = { kind: "ended" }) => finish({ id: getMember(state, name).turn.job }, outcome);
  send({ type: "formTeam" });
  send({ type: "resume" });
  check("passed");
  return {
    state,
    send,
    jobs,
    finish,
    check,
    as,
    endTurn,
    working: () => [...state.working].map(({ name }) => name).sort(),
    /** Reports DONE and ends the turn. With `paths`, it also answers the snapshot. */
    submit(name, paths, report = {}) {
      as(name, { type: "report", report: { status: "DONE", summary: "Done.", ...report } });
      endTurn(name);
      const job = jobs("snapshot").find(({ member }) => member === name);
      if (!job) return;
      const changes = paths.map((path) => ({
        kind: "edited",
        content: `${state.seq}`,
        test: false,
        guarded: false,
        dependencies: false,
        ...(typeof path === "string" ? { path } : path),
      }));
      finish(job, {
        commit: `${job.task}@${state.seq}`,
        tree: `tree@${state.seq}`,
        patch: JSON.stringify(paths),
        changes,
        dropped: [],
        markers: [],
        todos: [],
        signals: [],
      });
    },
    /** Merges cleanly. A tree is named after the tasks that it adds to the tip. */
    build() {
      const [job] = jobs("build");
      const names = job.tasks.map((_, last) => [job.tip, ...job.tasks.slice(0, last + 1)].join("+"));
      finish(
        job,
        names.map((name) => ({ commit: name, tree: name })),
      );
    },
  };
}
