import { MAXIMUM, type Plan, type TaskSpec } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { mapScope } from "../formats/layout.ts";
import type { Preset, PresetTask } from "../formats/preset-schema.ts";
import { type PresetFile, unknownPreset } from "../formats/presets.ts";
import { suggest } from "../formats/spelling.ts";
import type { Path } from "../formats/validate.ts";
import type { Draft, Setting } from "./draft.ts";
import { slugOf, teamName } from "./names.ts";
import { fill, type Placeholders, today } from "./placeholders.ts";
import { type Compilation, compileTasks } from "./preset-task.ts";
import { enrol, formSquads, type Roster } from "./roster.ts";

const MIN_SCORE = 4;

/** What a preset shares with those that it uses. */
interface Team {
  setting: Setting;
  goal: string;
  placeholders: Placeholders;
  roster: Roster;
  context: Plan["context"];
  /** Tasks so far, since presets that use each other can multiply them. */
  size: number;
}

export function presetDraft(source: PresetFile, goal: string, setting: Setting): Draft {
  const { request, artifacts } = setting;
  const name = teamName(request.name, goal);
  const values = {
    goal,
    team: name,
    slug: slugOf(goal) || name,
    date: today(),
    artifacts,
    tags: setting.tags.join(", ") || "none",
  };
  const placeholders = new Map(Object.entries({ ...values, minScore: String(request.minScore ?? MIN_SCORE) }));
  const team: Team = { setting, goal, placeholders, roster: { members: new Map(), squads: [] }, context: [], size: 0 };
  const mode = chooseMode(source, request.mode, (cause) => refuse(`--mode: ${cause}`));
  const tasks = compilePreset(team, source, mode, []);
  const { members, squads } = team.roster;
  const { branch, failingBase } = source.preset;
  return {
    team: name,
    goal,
    source: source.name,
    tasks,
    members: [...members.values()],
    squads,
    context: team.context,
    branch,
    failingBase,
  };
}

function chooseMode(
  { name, preset }: PresetFile,
  wanted: string | undefined,
  refuse: (cause: string) => never,
): string {
  const modes = Object.keys(preset.modes ?? {});
  if (wanted === undefined) return modes[0] ?? "";
  if (modes.length === 0) refuse(`The preset "${name}" has no modes. Leave the mode out.`);
  const mode = modes.find((each) => each.toLowerCase() === wanted.toLowerCase());
  return mode ?? refuse(`The preset "${name}" has no mode "${wanted}". ${suggest(wanted, modes)}`);
}

/** `users` are the presets that led here. */
function compilePreset(team: Team, unfilled: PresetFile, mode: string, users: PresetFile[]): TaskSpec[] {
  const { setting, roster } = team;
  const common = new Map([...team.placeholders, ["mode", mode]]);
  const own = Object.entries(fill(unfilled.preset.modes?.[mode] ?? {}, common));
  const source = { ...unfilled, preset: fill(unfilled.preset, new Map([...common, ...own])) };
  const { preset, refuseAt } = source;
  const modes = Object.keys(preset.modes ?? {});

  const job: Compilation = {
    setting,
    source,
    goal: team.goal,
    roster,
    inMode(wanted, path) {
      if (++team.size > MAXIMUM.tasks + MAXIMUM.members)
        refuseAt(path, `This makes over ${MAXIMUM.tasks} tasks. Use several teams.`);
      const unknown = wanted?.find((each) => !modes.includes(each));
      if (unknown) refuseAt([...path, "modes"], `Unknown mode "${unknown}". ${suggest(unknown, modes)}`);
      return wanted?.includes(mode) ?? true;
    },
    use(name, wanted, path) {
      const refuse = (cause: string): never => refuseAt(path, cause);
      const used = setting.presets.get(name.toLowerCase())?.read() ?? refuse(unknownPreset(name, setting.presets));
      const chain = [...users, source];
      const names = [...chain, used].map((each) => each.name).join(" → ");
      if (chain.some(({ file }) => file === used.file)) refuse(`A preset uses itself: ${names}. Remove one "use".`);
      if (chain.length > MAXIMUM.nesting)
        refuse(`Presets are used over ${MAXIMUM.nesting} deep: ${names}. Flatten them.`);
      return compilePreset(team, used, chooseMode(used, wanted, refuse), chain);
    },
    scopeOf: (owns) => (preset.mapScopes ? mapScope(owns, setting.checkout.files) : owns),
  };

  if (preset.lead) enrol(roster, { name: "lead", role: "lead" }, ["lead"], source, setting);
  for (const [index, member] of (preset.members ?? []).entries()) {
    if (job.inMode(member.modes, ["members", index])) enrol(roster, member, ["members", index], source, setting);
  }
  for (const [title, text] of Object.entries(preset.context ?? {})) {
    if (!team.context.some((each) => each.title === title && each.text === text)) team.context.push({ title, text });
  }
  const interview = needsInterview(team) ? interviewOf(preset) : undefined;
  const tasks = interview ? [...preset.tasks.map(afterInterview), interview] : preset.tasks;
  const pathOf = (index: number): Path => (index < preset.tasks.length ? ["tasks", index] : ["interview"]);
  const specs = compileTasks(job, tasks, pathOf);
  formSquads(roster, source);
  const first = specs.filter(({ id }) => id === interview?.id).map((spec) => ({ ...spec, interview: true }));
  return [...first, ...specs.filter(({ id }) => id !== interview?.id)];
}

function needsInterview({ setting: { request }, goal }: Team): boolean {
  const states = (label: string): boolean => new RegExp(`^#+ *(${label})\\b|\\b(${label})\\**:`, "im").test(goal);
  const structured =
    request.spec ||
    request.plan ||
    request.increment ||
    (states("constraints") && states("(success|acceptance) criteria"));
  return request.feedback !== false && !structured;
}

function interviewOf({ interview }: Preset): PresetTask | undefined {
  if (!Array.isArray(interview)) return interview && { ...interview, id: "interview" };
  const questions = interview.map((question, index) => `${index + 1}. ${question}`).join("\n");
  return {
    id: "interview",
    ask: "feedback",
    do: `Before the team starts, answer what you can, or say "skip".\n${questions}`,
  };
}

function afterInterview(task: PresetTask): PresetTask {
  return task.after?.length ? task : { ...task, after: ["interview"] };
}
