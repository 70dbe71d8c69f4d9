import type { Event } from "./events.ts";
import { getLine, getTask } from "./lookup.ts";
import type { State } from "./state.ts";

export function evolveLine(state: State, event: Event): void {
  if (!("repo" in event)) return;
  const line = getLine(state, event.repo);
  switch (event.type) {
    case "LineOpened":
      line.open = true;
      line.tolerated = event.tolerated;
      line.presumed = event.presumed;
      return;
    case "LineClosed":
      line.open = false;
      return;
    case "BaselineReset":
      line.baseline = undefined;
      line.commands = { ...line.commands, ...event.commands };
      return;
    case "CheckPassed":
      line.evidence.set(event.key, event.evidence);
      return;
    case "BatchBuilt":
      line.batch = { ...event.batch, trials: {} };
      return;
    case "BatchDropped":
      line.batch = undefined;
      line.suspects = event.suspects;
      return;
    case "BatchLanded":
      if (!line.batch) return;
      for (const { task: id, commit } of line.batch.commits) {
        for (const each of [id, ...(event.carried[id] ?? [])])
          getTask(state, each).landed ??= { commit, checks: event.checks };
        line.tip = commit;
      }
      line.tree = line.batch.tree;
      line.earlier = event.earlier;
      // A test that has been mended may not break again.
      for (const { name, verdict, tests } of event.checks) {
        const known = line.tolerated[name];
        if (known)
          line.tolerated = {
            ...line.tolerated,
            [name]: { ...known, failed: verdict === "tolerated" ? (tests?.failed ?? []) : [] },
          };
      }
      line.suspects = Math.max(0, line.suspects - line.batch.commits.length);
      line.batch = undefined;
      return;
    case "BranchPublished":
      line.published = event.commit;
      return;
  }
}
