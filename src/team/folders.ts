import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { refuse } from "../core/refusal.ts";
import type { Line, State } from "../core/state.ts";
import type { Env } from "../env.ts";

/** Where a command is run: it decides which project's teams are meant, and where state lives. */
export interface Place {
  cwd: string;
  env: Env;
}

/** Where one team's state lives. */
export interface TeamFolder {
  home: string;
  dir: string;
  journal: string;
}

export function requireFolder(folder: string): string {
  const cwd = path.resolve(folder);
  return statSync(cwd, { throwIfNoEntry: false })?.isDirectory()
    ? cwd
    : refuse(`${cwd} is not a folder. Give the folder of a git repository.`);
}

export function stateHome(env: Env): string {
  if (env.ROPETEAM_HOME) return path.resolve(env.ROPETEAM_HOME);
  const home = env.HOME ?? os.homedir();
  if (process.platform === "darwin") return path.join(home, "Library/Application Support/ropeteam");
  return path.join(env.XDG_STATE_HOME || path.join(home, ".local/state"), "ropeteam");
}

export function cacheFolder(home: string): string {
  return path.join(home, "cache");
}

/** Where the team keeps its store and workspaces for one repository of its plan. */
export function siteDir({ dir }: Pick<TeamFolder, "dir">, index: number): string {
  return path.join(dir, `repo-${index}`);
}

export function siteDirs({ dir }: TeamFolder): string[] {
  return foldersIn(dir).filter((folder) => /^repo-\d+$/.test(path.basename(folder)));
}

export function foldersIn(dir: string): string[] {
  const entries = existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => path.join(dir, name));
}

/** Names the project's folder, so that a team can be found when that has moved. */
export function rootFile({ dir }: TeamFolder): string {
  return path.join(dir, "root");
}

/** A team's folder is given this ending when the team is deleted. No team's name has it. */
export const DELETED = "~deleted";

/** False for what is left of a deleted team, or of one that never started. One that lost its journal is still a team. */
export function isTeam(folder: TeamFolder): boolean {
  const worked = (): boolean =>
    siteDirs(folder).some(
      (site) => existsSync(path.join(site, "store.git/refs/saved")) || existsSync(path.join(site, "members")),
    );
  return !folder.dir.endsWith(DELETED) && (existsSync(folder.journal) || worked());
}

/** Of every project, leftovers included. */
export function allFolders(home: string): TeamFolder[] {
  return foldersIn(path.join(home, "teams"))
    .flatMap(foldersIn)
    .map((dir) => folderAt(home, dir));
}

/** What to tell the user, if the team's project is no longer where it was. */
export function whyStranded(folder: TeamFolder): string | undefined {
  const root = existsSync(rootFile(folder)) && readFileSync(rootFile(folder), "utf8");
  if (!root || existsSync(root)) return undefined;
  const stores = siteDirs(folder).map((site) => path.join(site, "store.git"));
  return (
    `Team ${path.basename(folder.dir)} belongs to ${root}, which has been moved or deleted. To go on with it, put the ` +
    `project back there. Its landed work is also on the branch "landed" of ${stores.join(" and ")}.`
  );
}

function projectFolder(home: string, root: string): string {
  return path.join(home, "teams", createHash("sha256").update(root).digest("hex").slice(0, 12));
}

function folderAt(home: string, dir: string): TeamFolder {
  return { home, dir, journal: path.join(dir, "journal.db") };
}

/** Names are unique whatever their case. */
export function teamFolder(env: Env, root: string, team: string): TeamFolder {
  const home = stateHome(env);
  return folderAt(home, path.join(projectFolder(home, realpathSync(root)), team.toLowerCase()));
}

/** The teams of the project around `cwd`, the most recently active first. */
export function listTeamFolders({ cwd, env }: Place): TeamFolder[] {
  const home = stateHome(env);
  for (let root = realpathSync(cwd); ; root = path.dirname(root)) {
    const teams = foldersIn(projectFolder(home, root)).map((dir) => folderAt(home, dir));
    const active = ({ journal }: TeamFolder): number => statSync(journal, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const recorded = teams.filter(isTeam);
    if (recorded.length > 0) return recorded.sort((one, other) => active(other) - active(one));
    if (root === path.dirname(root)) return [];
  }
}

/** Without a name, the most recently active team. */
export function findTeam(place: Place, name?: string): TeamFolder {
  const teams = listTeamFolders(place);
  const isWanted = ({ dir }: TeamFolder): boolean => name === undefined || path.basename(dir) === name.toLowerCase();
  const found = teams.find(isWanted);
  if (found) return found;
  const problem =
    teams.length === 0
      ? 'This project has no teams. Start one with: ropeteam run "<goal>"'
      : `There is no team "${name}" in this project. Teams: ${teams.map(({ dir }) => path.basename(dir)).join(", ")}.`;
  const elsewhere = allFolders(stateHome(place.env)).filter((folder) => isWanted(folder) && isTeam(folder));
  return refuse([problem, ...elsewhere.flatMap((folder) => whyStranded(folder) ?? []).slice(0, 3)].join("\n"));
}

export function rootOf({ plan }: State, line: Line): string {
  return path.resolve(plan.root, line.repo.name);
}
