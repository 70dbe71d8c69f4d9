import type { Squad } from "../core/plan.ts";
import { isCommand } from "../formats/config.ts";
import type { PresetMember } from "../formats/preset-schema.ts";
import type { PresetFile } from "../formats/presets.ts";
import { roleKey } from "../formats/roles.ts";
import { suggest } from "../formats/spelling.ts";
import type { Path } from "../formats/validate.ts";
import type { DraftMember, Setting } from "./draft.ts";
import { nameProblem } from "./names.ts";

/** The members and squads of a preset and of those that it uses. Members are kept by lower-case name. */
export interface Roster {
  members: Map<string, DraftMember>;
  squads: Squad[];
}

/** The role's name in the plan. */
export function requireRole(name: string, { roles }: Setting, refuse: (cause: string) => never): string {
  if (roles.find(name)) return roleKey(name);
  const remedy = suggest(name, roles.names);
  return refuse(`Unknown role "${name}". ${remedy} To add it, write .claude/agents/${roleKey(name)}.md.`);
}

/** Adds a member, or adds to what is known of it, and gives its name as first spelt. */
export function enrol(roster: Roster, seat: PresetMember, path: Path, source: PresetFile, setting: Setting): string {
  const refuse = (cause: string): never => source.refuseAt(path, cause);
  const problem = nameProblem(seat.name);
  if (problem) refuse(problem);
  if (source.origin === "project" && isCommand(seat.agent)) {
    refuse(
      `A project's preset may not name a command as an agent. Pass it with --agent, or set it in your own config.`,
    );
  }
  const role = requireRole(seat.role, setting, (cause) => source.refuseAt([...path, "role"], cause));
  const member = roster.members.get(seat.name.toLowerCase()) ?? { name: seat.name, role };
  roster.members.set(seat.name.toLowerCase(), member);

  const settle = <Value>(key: string, known: Value, given: Value): Value =>
    known === undefined || given === undefined || known === given
      ? (known ?? given)
      : refuse(
          `The member "${member.name}" has the ${key} "${known}" elsewhere, and "${given}" here. Use two members.`,
        );
  settle("role", member.role, role);
  member.squad = settle("squad", member.squad, seat.squad);
  member.purpose ??= seat.purpose;
  for (const key of ["agent", "model", "effort", "tier"] as const) {
    if (seat[key]) member.wish = { ...member.wish, [key]: settle(key, member.wish?.[key], seat[key]) };
  }
  if (seat.skills) member.skills = [...new Set([...(member.skills ?? []), ...setting.findSkills(seat.skills)])];
  return member.name;
}

export function withSeatedLead(members: DraftMember[], { roles }: Setting): DraftMember[] {
  const known = members.find(({ role }) => roles.find(role)?.runtime.leads === "team");
  const lead = known ?? { name: freeName("lead", (name) => members.some((each) => each.name === name)), role: "lead" };
  return [{ ...lead, player: { agent: "seat" } }, ...members.filter((member) => member !== known)];
}

/** Call it once the preset's members are enrolled. */
export function formSquads(roster: Roster, source: PresetFile): void {
  for (const [index, squad] of (source.preset.squads ?? []).entries()) {
    const join = (name: string): string => {
      const refuse = (cause: string): never => source.refuseAt(["squads", index], cause);
      const member =
        roster.members.get(name.toLowerCase()) ??
        refuse(`Unknown member "${name}". ${suggest(name, [...roster.members.keys()])}`);
      member.squad ??= squad.name;
      return member.squad === squad.name
        ? member.name
        : refuse(`"${name}" is in the squad "${member.squad}". Keep it in one.`);
    };
    const leader = squad.leader && join(squad.leader);
    const listed = squad.workers?.map(join) ?? [];
    const others = [...roster.members.values()].filter((each) => each.squad === squad.name && each.name !== leader);
    const workers = [...new Set([...listed, ...others.map((each) => each.name)])];
    roster.squads = roster.squads.filter(({ name }) => name !== squad.name);
    roster.squads.push({ name: squad.name, topology: squad.topology ?? "mesh", leader, workers });
  }
}

/** `wanted`, or `wanted-2` and so on if that is taken. */
export function freeName(wanted: string, taken: (name: string) => boolean): string {
  let name = wanted;
  for (let number = 2; taken(name); number++) name = `${wanted}-${number}`;
  return name;
}
