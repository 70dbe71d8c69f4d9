import type { TeamFolder } from "../../team/folders.ts";
import { followTeam } from "../../team/follow.ts";
import { progressOf } from "../../views/progress.ts";
import { viewOf } from "../../views/team.ts";
import type { Source } from "./live.ts";
import { HAPPENINGS_KEPT, type Happening, type TeamUpdate } from "./protocol.ts";
import { Sent } from "./sent.ts";
import { Spans } from "./spans.ts";

export function teamSource(folder: TeamFolder, wake: () => void): Source<TeamUpdate> {
  const spans = new Spans();
  const happenings: Happening[] = [];
  let count = 0;
  const follower = followTeam(folder, wake, (step, state) => {
    spans.add(step, state);
    for (const progress of step.events.flatMap((event) => progressOf(event, state) ?? []))
      happenings.push({ ...progress, at: step.at, n: count++ });
  });
  const sent = { facts: new Sent(), tasks: new Sent(), members: new Sent() };
  return {
    next() {
      const { state, conducted } = follower;
      const { tasks, members, ...rest } = viewOf(state, conducted);
      const facts = Object.entries({ ...rest, activeAt: state.clock.now });
      return {
        facts: Object.fromEntries(facts.filter(([name, value]) => sent.facts.isNew(name, value))),
        absent: facts.filter(([, value]) => value === undefined).map(([name]) => name),
        tasks: tasks
          .map((task) => Object.assign(task, { spans: spans.of(task.id) }))
          .filter((task) => sent.tasks.isNew(task.id, task)),
        members: members.filter((member) => sent.members.isNew(member.name, member)),
        roster: members.map(({ name }) => name),
        happenings: happenings.splice(0).slice(-HAPPENINGS_KEPT),
      };
    },
    close: follower.close,
  };
}
