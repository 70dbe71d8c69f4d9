import { z } from "zod";
import { MAXIMUM } from "../../core/plan.ts";
import { refuse } from "../../core/refusal.ts";
import { list, text } from "../config-schema.ts";
import { presetSchema } from "../preset-schema.ts";
import type { PresetEntry, PresetFile } from "../presets.ts";
import { suggest } from "../spelling.ts";
import { type RefuseAt, validate } from "../validate.ts";
import type { SpecWeaveConfig } from "./config.ts";
import { withOrganisation } from "./umbrella.ts";

const schema = z.strictObject({
  name: text.optional(),
  description: text.optional(),
  agents: z
    .array(
      z.strictObject({
        role: text,
        description: text.optional(),
        skills: list(text).optional(),
        owns: list(text).optional(),
        dependsOn: list(text).optional(),
        repo: text.optional(),
      }),
    )
    .min(1)
    .max(MAXIMUM.members),
});

/** The `teamPresets` of SpecWeave's config, by lower-case name. */
export function findTeamPresets(root: string, config: SpecWeaveConfig): [string, PresetEntry][] {
  return Object.keys(config.teamPresets).map((name) => [
    name.toLowerCase(),
    { file: config.file, origin: "project", read: () => readTeamPreset(name, root, config) },
  ]);
}

/** A role there is a job title, so each agent is an engineer of that name, whose work `grill` reviews. */
function readTeamPreset(name: string, root: string, config: SpecWeaveConfig): PresetFile {
  const refuseAt: RefuseAt = ([key, index], cause) => {
    const agent = (key === "agents" || key === "tasks") && typeof index === "number" ? `, agent ${index + 1}` : "";
    return refuse(`${config.file}: teamPresets.${name}${agent}: ${cause}`);
  };
  const { description, agents } = validate(schema, config.teamPresets[name], refuseAt);
  const idOf = (role: string): string => (role.toLowerCase().match(/[\p{L}\d]+/gu) ?? ["agent"]).join("-");
  const ids = new Set(agents.map(({ role }) => idOf(role)));
  const tasks = agents.map(({ role, description, skills, owns, dependsOn = [], repo }, index) => {
    const unknown = dependsOn.find((other) => !ids.has(idOf(other)));
    if (unknown)
      refuseAt(
        ["agents", index],
        `It depends on the unknown role "${unknown}". ${suggest(
          unknown,
          agents.map((each) => each.role),
        )}`,
      );
    const readOnly = owns?.every((each) => /^read[ -]?only$/i.test(each));
    return {
      id: idOf(role),
      role: "engineer",
      member: /^[\w-]{1,64}$/.test(idOf(role)) ? idOf(role) : `agent-${index + 1}`,
      do: `You are the team's ${role}. ${description ?? "Do that part of the goal, and leave the rest to your teammates."}`,
      after: dependsOn.map(idOf),
      ...(skills && { skills }),
      ...(repo && { repo: withOrganisation(repo, root, config) }),
      ...(readOnly ? { writes: "nothing" } : { review: ["grill"] }),
      ...(owns && !readOnly && { owns: owns.map((each) => withOrganisation(each, root, config)) }),
    };
  });
  const preset = validate(presetSchema, { ...(description && { description }), tasks }, refuseAt);
  return { name: name.toLowerCase(), file: config.file, origin: "project", preset, refuseAt };
}
