import { saveRole } from "../formats/roles.ts";
import type { TeamFolder } from "./folders.ts";
import { readState } from "./read.ts";

/** Writes the roles that the team drafted as the project's agent files, and gives their paths. */
export function saveDraftedRoles(folder: TeamFolder): string[] {
  const { roles, plan } = readState(folder);
  return [...roles.values()]
    .filter(({ name }) => !Object.hasOwn(plan.roles, name))
    .map((role) => saveRole(plan.root, role));
}
