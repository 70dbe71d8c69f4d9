import { DEFAULT_LIMITS, MAXIMUM, type Plan } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { loadConfig } from "../formats/config.ts";
import { isInside } from "../formats/files.ts";
import { findPresets, loadPreset } from "../formats/presets.ts";
import { openRoles } from "../formats/roles.ts";
import { listSkills, openSkills } from "../formats/skills.ts";
import { readSpecWeaveConfig } from "../formats/specweave/config.ts";
import { inspectCheckout, newestTags } from "../workspace/checkout.ts";
import { advise } from "./advice.ts";
import { background } from "./background.ts";
import { cast } from "./cast.ts";
import { allTasks, type Draft, type Setting } from "./draft.ts";
import { extend } from "./extend.ts";
import { incrementDraft } from "./increment-draft.ts";
import { progressFiles } from "./increment-files.ts";
import { activeSpec, specWeaveRoot, wantedIncrement } from "./increment-source.ts";
import { outlineOf } from "./outline.ts";
import { presetDraft } from "./preset-draft.ts";
import { describeRepo, underReview } from "./repo.ts";
import { checkRequest, type TeamRequest } from "./request.ts";
import { withSeatedLead } from "./roster.ts";
import { askDraft, debateDraft } from "./solo-drafts.ts";
import { spawnDraft } from "./spawn-draft.ts";
import { trim } from "./trim.ts";
import { openUmbrella, spread } from "./umbrella.ts";

export type { TeamRequest };

/** Turns the user's files and flags into a plan, and changes nothing on disk. Bad input is refused. */
export async function planTeam(request: TeamRequest): Promise<Plan> {
  checkRequest(request);
  const setting = await survey(request);
  const { checkout, config, warnings } = setting;
  const draft = spread(extend(trim(await chooseDraft(setting), request), setting), setting);
  if (request.seatLead) draft.members = withSeatedLead(draft.members ?? [], setting);
  checkSize(draft);
  const branch = draft.branch ?? true;
  const reviews = !branch && !request.debate;
  if (request.base && !reviews)
    refuse("--base is for review presets and ask. Other teams start from HEAD: switch to that branch first.");

  const { maxAgents: agents = config.limits?.agents, budget: usd = config.limits?.usd } = request;
  const plan: Plan = {
    team: draft.team,
    goal: draft.goal,
    source: draft.source,
    root: setting.umbrella?.root ?? checkout.root,
    repos: draft.repos ?? [reviews ? await underReview(setting) : setting.repo],
    ...cast(draft, setting),
    squads: draft.squads ?? [],
    tasks: draft.tasks,
    reserved: progressFiles(draft.tasks),
    context: [...(draft.context ?? []), ...activeSpec(setting), ...(await background(setting))],
    outline: outlineOf(checkout.files),
    limits: { ...DEFAULT_LIMITS, ...config.limits, agents, usd },
    hooks: { TaskCompleted: config.hooks?.TaskCompleted ?? [], TeammateIdle: config.hooks?.TeammateIdle ?? [] },
    sandbox: request.sandbox === false ? false : (config.sandbox ?? true),
    feedback: request.feedback ?? true,
    delegate: request.delegate ?? true,
    repair: request.repair || (draft.repair ?? false),
    failingBase: draft.failingBase,
    branch,
    approvalCriteria: request.criteria,
    askBefore: config.askBefore ?? [],
    notify: config.notify,
    teammateMode: config.teammateMode,
    artifacts: setting.artifacts,
    temporal: request.temporal,
    warnings,
  };
  if (Object.values(plan.roles).some(({ leads }) => leads === "squad"))
    plan.skills = listSkills(plan.root, request.env);
  plan.warnings = [...new Set([...warnings, ...advise(plan, checkout)])];
  // As the journal will give it back, so that a resumed team sees the same plan.
  return JSON.parse(JSON.stringify(plan));
}

async function survey(request: TeamRequest): Promise<Setting> {
  const { env } = request;
  const umbrella = await openUmbrella(request);
  const checkout = umbrella?.children[0].checkout ?? (await inspectCheckout(request.cwd));
  const { root } = umbrella ?? checkout;
  const { config, warnings } = loadConfig(root, env);
  const roles = openRoles(root, env);
  warnings.push(...roles.warnings, ...(umbrella?.warnings ?? []));
  const specweave = readSpecWeaveConfig(specWeaveRoot({ request, checkout, umbrella }));
  if (specweave.problem) warnings.push(`${specweave.problem} Until then, its settings do not apply.`);
  config.coverage ??= specweave.coverage;
  const artifacts = (env.TEAM_UP_ARTIFACTS || config.artifacts || "docs/team-up").replace(/^\.\/|\/+$/g, "");
  if (!isInside(artifacts))
    refuse(
      `TEAM_UP_ARTIFACTS is "${artifacts}", but artifacts land on the team branch. Give a path from the project's top folder.`,
    );
  return {
    request,
    checkout,
    config,
    ...(umbrella?.children[0] ?? (await describeRepo(checkout, config, request))),
    umbrella,
    specweave,
    tags: await newestTags(checkout.root),
    presets: findPresets(root, env),
    roles,
    findSkills: openSkills(root, env, warnings),
    artifacts,
    warnings,
  };
}

/** Each kind of input has its own way to a draft. All that follows is the same. */
async function chooseDraft(setting: Setting): Promise<Draft> {
  const { request } = setting;
  const goal = request.goal?.trim();
  if (request.ask)
    return askDraft(request.ask, goal || refuse(`Say what to ask: ropeteam ask ${request.ask} "<question>"`), setting);
  if (request.debate)
    return debateDraft(request.debate, goal || refuse(`Give a question: ropeteam debate "<question>"`), setting);
  if (request.spawnRequest) return spawnDraft(request.spawnRequest, setting);
  const increment = wantedIncrement(setting);
  if (increment) return incrementDraft(increment, setting);
  const source = loadPreset(request.preset ?? "auto", setting.presets, request.cwd);
  const document = request.plan ?? request.spec;
  const implied = source.preset.branch === false ? "Review the changes." : document && `Implement ${document}`;
  return presetDraft(source, goal || implied || refuse(`Give a goal: ropeteam run "<goal>"`), setting);
}

function checkSize({ source, tasks, members = [] }: Draft): void {
  const sizes = { tasks: allTasks(tasks).length, members: members.length };
  for (const key of ["tasks", "members"] as const) {
    if (sizes[key] > MAXIMUM[key])
      refuse(`${source} has ${sizes[key]} ${key}; a team can have ${MAXIMUM[key]}. Split it into several teams.`);
  }
}
