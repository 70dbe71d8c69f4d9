import { agentProblem, defaultAgent } from "../agents/installed.ts";
import { ALIASES, tierOf } from "../agents/models.ts";
import type { MemberSpec, Plan, Player, Role } from "../core/plan.ts";
import { FOLLOW_UP_REVIEWS } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { Config } from "../formats/config-schema.ts";
import type { RoleFile } from "../formats/role-file.ts";
import { roleKey, writesOf } from "../formats/roles.ts";
import { suggest } from "../formats/spelling.ts";
import { allTasks, type Draft, type DraftMember, reviewsOf, type Setting } from "./draft.ts";

/** The runtime may call on these in any team: to resolve a conflict, answer a member's question or review a follow-up. */
const STANDBY = ["engineer", "researcher", ...FOLLOW_UP_REVIEWS.map(({ role }) => role)];
const INHERIT = "inherit";

type RoleConfig = NonNullable<Config["roles"]>[string];

/** Gives the draft's roles and members their players, and refuses those that cannot start. */
export function cast(draft: Draft, setting: Setting): Pick<Plan, "roles" | "members" | "pinned"> {
  const { request, config, roles: library } = setting;
  const agent = request.agent ?? config.agent ?? defaultAgent(request.env) ?? "";
  const configured = new Map(Object.entries(config.roles ?? {}).map(([name, value]) => [roleKey(name), value]));
  for (const name of configured.keys()) {
    if (!library.names.includes(name))
      setting.warnings.push(`The config's role "${name}" does not exist. ${suggest(name, library.names)}`);
  }
  const fileOf = (name: string): RoleFile =>
    library.find(name) ?? refuse(`Unknown role "${name}". ${suggest(name, library.names)}`);
  const playerFor = (name: string, member?: DraftMember): Player =>
    choosePlayer(fileOf(name), configured.get(roleKey(name)) ?? {}, member, agent, setting);

  const used = usedRoles(draft);
  const canSpawn = used.some((name) => fileOf(name).runtime.leads === "team");
  const names = new Set([
    ...used,
    ...(canSpawn ? library.names : STANDBY.filter((name) => library.names.includes(name))),
  ]);
  const roles = Object.fromEntries(
    [...names].map((name): [string, Role] => {
      const file = fileOf(name);
      // A spare role's missing skills are not worth a warning.
      const skills = setting.findSkills(file.skills, !used.includes(name));
      return [name, roleOf(name, file, playerFor(name), skills, configured.get(roleKey(name)))];
    }),
  );
  const members = (draft.members ?? []).map((member): MemberSpec => {
    const { wish, ...spec } = member;
    // `inherit` keeps the role's model from reaching a member with another agent or tier.
    return wish || member.player ? { ...spec, player: { model: INHERIT, ...playerFor(member.role, member) } } : spec;
  });

  const model = request.model ?? (request.sonnet ? "sonnet" : undefined);
  const pinned = present({ model, effort: request.effort, baseUrl: request.baseUrl });
  const players = [...used.map((name) => roles[name]?.player), ...members.map((member) => member.player)];
  for (const each of new Set(players.flatMap((player) => (player ? JSON.stringify({ ...player, ...pinned }) : [])))) {
    requireAgent(JSON.parse(each), setting);
  }
  return { roles, members, pinned };
}

function usedRoles(draft: Draft): string[] {
  const seats = allTasks(draft.tasks).flatMap((task) => [
    task,
    ...reviewsOf(task).filter((review) => !review.run),
    ...(task.debate?.debaters ?? []),
  ]);
  return [...new Set([...seats, ...(draft.members ?? [])].flatMap((seat) => seat.role ?? []))];
}

function roleOf(name: string, file: RoleFile, player: Player, skills: Role["skills"], configured?: RoleConfig): Role {
  const { description, prompt, tools, disallowedTools } = file;
  const { leads, blocksAt, adversarial, browser, result } = file.runtime;
  const limits =
    file.runtime.limits || configured?.limits ? { ...file.runtime.limits, ...configured?.limits } : undefined;
  const powers = { writes: writesOf(file), tools, disallowedTools, leads, blocksAt, adversarial, browser };
  return { name, description, prompt, ...powers, result, skills, player, limits };
}

function choosePlayer(
  file: RoleFile,
  configured: RoleConfig,
  member: DraftMember | undefined,
  usual: string,
  { config, request }: Setting,
): Player {
  const agent = member?.player?.agent ?? configured.agent ?? member?.wish?.agent ?? usual;
  const wishes: Partial<Player>[] = [
    member?.player ?? {},
    configured,
    { model: fileModel(file.model, agent), effort: file.effort },
    member?.wish ?? {},
    // The config's model was chosen for the config's agent.
    agent === (config.agent ?? usual) ? config : {},
    { tier: file.runtime.tier },
  ];
  const { model, tier = file.runtime.tier } = wishes.find((wish) => wish.model || wish.tier) ?? {};
  const mapped = config.tiers?.[agent]?.[tierOf({ agent, model, tier }) as 1 | 2 | 3];
  const effort = wishes.find((wish) => wish.effort)?.effort;
  return { agent, ...present({ model: mapped ?? model, tier, effort, baseUrl: request.baseUrl ?? config.baseUrl }) };
}

/** Agent files name Claude's models. For another vendor's program, or spelt as a title, a name stands for its tier. */
function fileModel(model: string | undefined, agent: string): string | undefined {
  const lower = model?.toLowerCase();
  if (lower === INHERIT || lower === "default") return undefined;
  const byTier = agent === "codex" || agent === "gemini" || lower?.includes(" ");
  const alias = ALIASES.find((each) => lower === each || (byTier && lower?.includes(each)));
  return alias ?? model;
}

function requireAgent(player: Player, { request }: Setting): void {
  if (!player.agent) {
    refuse(
      "No agent was found. Install Claude Code, Codex, Gemini CLI or OpenCode, or set a provider's key such as " +
        `ANTHROPIC_API_KEY, or name one with --agent. "ropeteam demo" needs none.`,
    );
  }
  const problem = agentProblem(player, request.temporal ? undefined : request.env);
  if (problem) refuse(problem);
}

/** Without the keys whose value is undefined, which would hide another player's when spread over it. */
function present<Value extends object>(value: Value): Value {
  return Object.fromEntries(Object.entries(value).filter(([, each]) => each !== undefined)) as Value;
}
