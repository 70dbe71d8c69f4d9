import { createHash } from "node:crypto";
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { refuse } from "../core/refusal.ts";

export type Env = Record<string, string | undefined>;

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
    const project = projectFolder(home, root);
    const teams = existsSync(project)
      ? readdirSync(project).map((name) => folderAt(home, path.join(project, name)))
      : [];
    const active = ({ journal }: TeamFolder): number => statSync(journal, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const recorded = teams.filter(({ journal }) => existsSync(journal));
    if (recorded.length > 0) return recorded.sort((one, other) => active(other) - active(one));
    if (root === path.dirname(root)) return [];
  }
}

/** Without a name, the most recently active team. */
export function findTeam(place: Place, name?: string): TeamFolder {
  const teams = listTeamFolders(place);
  const found = name === undefined ? teams[0] : teams.find(({ dir }) => path.basename(dir) === name.toLowerCase());
  if (found) return found;
  if (teams.length === 0) refuse('This project has no teams. Start one with: ropeteam run "<goal>"');
  return refuse(
    `There is no team "${name}" in this project. Teams: ${teams.map(({ dir }) => path.basename(dir)).join(", ")}.`,
  );
}
