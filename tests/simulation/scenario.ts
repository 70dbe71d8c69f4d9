// Random teams, and what their members and their user do: honest work, lies, strays, stalls and floods.
import { getMember, getRole, workOf } from "../../src/core/lookup.ts";
import { planOf } from "../support/plan.ts";

export function randomPlan({ below, chance, pick }) {
  const tasks = [];
  for (let index = 0, count = 1 + below(5); index < count; index++) {
    const id = `t${index}`;
    const after = tasks.filter(() => chance(0.3)).map((task) => task.id);
    const review = [{ role: "reviewer" }, { role: "skeptic", stage: 1 + below(2) }].filter(() => chance(0.25));
    const plain = {
      id,
      after,
      review,
      member: pick([undefined, undefined, "ada", "bob"]),
      owns: chance(0.4) ? [`src/${id}/`, `tests/${id}`] : undefined,
    };
    const kind = below(12);
    if (kind === 0) tasks.push({ id: `red${index}`, after, red: true }, { ...plain, after: [`red${index}`] });
    else if (kind === 1) tasks.push({ id, after, role: undefined, ask: "feedback" });
    else if (kind === 2)
      tasks.push({ id, after, role: undefined, tasks: planOf([{ id: "a" }, { id: "b", after: ["a"], review }]).tasks });
    else if (kind === 3) tasks.push({ id, after, role: "writer", review });
    else tasks.push({ ...plain, planFirst: chance(0.1) });
  }
  if (chance(0.3)) tasks.push({ id: "lead", role: "lead", member: "lead" });
  const hooks = { TaskCompleted: chance(0.15) ? ["hook"] : [], TeammateIdle: chance(0.1) ? ["hook"] : [] };
  return planOf(tasks, { hooks, limits: { agents: 1 + below(4), stall: 60, usd: chance(0.1) ? 0.5 : undefined } });
}

/** Any operation, with input that may or may not make sense. */
export function randomCall(state, { below, chance, pick }) {
  const task = pick([...state.tasks.keys()]);
  const member = pick([...state.members.values()])?.name ?? "nobody";
  const added = {
    id: `x${state.seq}`,
    do: "More.",
    after: chance(0.3) ? [task] : [],
    member: chance(0.3) ? member : undefined,
    review: chance(0.3) ? ["skeptic"] : [],
  };
  return pick([
    ["send_message", { to: pick([member, member, "*", "researcher"]), text: "Hello." }],
    ["claim_task", { task }],
    ["hand_over", { to: member }],
    ["assign_task", { task, member }],
    ["retry_task", { task }],
    ["skip_task", { task, reason: "No need." }],
    ["wind_down", { member }],
    ["interrupt", { member }],
    ["add_note", { task, text: "Noted." }],
    ["request_file", { paths: ["extra"], reason: "Needed." }],
    ["spawn_member", { name: `m${below(3)}`, role: pick(["engineer", "reviewer"]) }],
    [state.tasks.size < 12 ? "add_tasks" : "list_tasks", { tasks: [added] }],
    [state.tasks.size < 5 && chance(0.3) ? "start_debate" : "list_tasks", { question: "Which?" }],
    ["answer", randomAnswer(pick([...state.questions.keys()]) ?? "q0", { pick })],
  ]);
}

export function randomAnswer(question, { pick }) {
  return { question, text: pick(["yes", "yes", "yes", "defer", "Try another way."]) };
}

/** Edits `files` in place and gives the report, if the member makes one. `faults` is how often it misbehaves. */
export function play(state, name, files, faults, { below, chance, pick }) {
  const member = getMember(state, name);
  const task = workOf(state, member);
  const summary = "As asked.";
  if (chance(faults)) return pick([undefined, { status: "BLOCKED", summary }]);
  if (member.duty?.review) {
    const findings = chance(faults * 2)
      ? [{ severity: pick(["Critical", "Major", "Minor"]), title: `Flaw ${below(3)}` }]
      : [];
    return { status: "APPROVED", summary, findings, accepts: chance(0.3) ? ["no-regression-test"] : [] };
  }
  if (!task || getRole(state, member.role).leads) return { status: "DONE", summary };

  const own = `src/${task.id}/code`;
  for (const [path, content] of Object.entries(files)) {
    if (content === "<<<<<<<" && !chance(faults)) files[path] = `resolved by ${task.id}`;
    if (content === "stray" && !chance(faults)) delete files[path];
  }
  if (task.spec.red) files[`tests/${task.id}`] = `needs src/t${task.id.slice(3)}/code`;
  else files[task.spec.role === "writer" ? `${task.id}.md` : own] = `work ${task.attempts}`;
  if (!task.spec.owns && !task.spec.red && chance(0.25)) files.shared = task.id;
  if (chance(faults * 2)) files[own] = pick(["broken", "fire", "oil"]);
  if (chance(faults) && task.spec.owns) files[`elsewhere/${task.id}`] = "stray";
  if (chance(faults) && !task.spec.red) files["check.sh"] = "weakened";
  const result = task.spec.result && { choice: pick(["this", "that", null]), confidence: "High" };
  return { status: "DONE", summary, result, noRegressionTest: chance(0.7) ? "None is possible." : undefined };
}
