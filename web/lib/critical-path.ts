import type { TaskView } from "../../src/views/task.ts";

type Timed = Pick<TaskView, "id" | "blockedBy" | "parent" | "startedAt" | "finishedAt">;

/** The chain that decides how long the team has taken: its last task, what that waited for longest, and so on back. */
export function criticalPath(tasks: Timed[]): Set<string> {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const children = Map.groupBy(tasks, ({ parent }) => parent);
  const path = new Set<string>();
  // Of those still under way, the one that started last ends the longest chain so far.
  const end = ({ startedAt, finishedAt }: Timed): number => finishedAt ?? (startedAt ? 2 * startedAt : 0);
  const latest = (candidates: Timed[] = []): Timed | undefined =>
    candidates.reduce<Timed | undefined>(
      (best, task) => (!path.has(task.id) && end(task) > (best ? end(best) : 0) ? task : best),
      undefined,
    );
  function before(task: Timed | undefined): Timed | undefined {
    if (!task) return undefined;
    const waited = latest(task.blockedBy.flatMap((id) => byId.get(id) ?? []));
    const earlier = children.get(task.parent)?.filter((each) => task.parent && end(each) <= (task.startedAt ?? 0));
    return waited ?? latest(earlier) ?? before(byId.get(task.parent ?? ""));
  }
  for (let task = latest(children.get(undefined)); task; task = latest(children.get(task.id)) ?? before(task))
    path.add(task.id);
  return path;
}
