import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { refuse } from "../../core/refusal.ts";
import { isInside, projectRoot } from "../files.ts";
import { readSpecWeaveConfig, type SpecWeaveConfig } from "./config.ts";

export interface ChildRepo {
  /** From the umbrella's root. */
  path: string;
  /** What the config calls it. */
  aliases: string[];
}

/** The SpecWeave project at `cwd`, if it is an umbrella over repositories. It need not be a repository itself. */
export function findUmbrella(cwd: string): { root: string; repos: ChildRepo[]; warnings: string[] } | undefined {
  const root = [path.resolve(cwd), projectRoot(cwd)].find((folder) => existsSync(path.join(folder, ".specweave")));
  if (!root) return undefined;
  const config = readSpecWeaveConfig(root);
  const mayBeUmbrella =
    existsSync(path.join(root, "repositories")) || !existsSync(path.join(projectRoot(root), ".git"));
  if (config.problem && mayBeUmbrella) refuse(config.problem);
  const listed = config.childRepos
    .filter((repo) => repo.path !== ".")
    .map((repo) => ({ ...repo, path: withOrganisation(repo.path, root, config) }));
  const outside = listed.find((repo) => !isInside(repo.path));
  const isRepo = (repo: ChildRepo): boolean => isInside(repo.path) && existsSync(path.join(root, repo.path, ".git"));
  const repos = [
    ...new Map(
      (listed.length > 0 ? listed : scan(root, config)).filter(isRepo).map((repo) => [repo.path, repo]),
    ).values(),
  ];
  if (repos.length === 0) return undefined;
  if (outside) refuse(`${config.file}: "${outside.path}" is outside the umbrella. Give a path from its top folder.`);
  const warnings = listed
    .filter((repo) => !isRepo(repo))
    .map((repo) => `${repo.path} is not a git repository, so it is left out. Clone it there to use it.`);
  return { root, repos, warnings };
}

/** Fills in `{ORG}`: from the config, or else the one folder under `repositories/`. Never from `.env`. */
export function withOrganisation(text: string, root: string, config: SpecWeaveConfig): string {
  return text.replace(/\{ORG\}/gi, () => {
    const folders = foldersIn(path.join(root, "repositories"));
    const { organisation = folders.length === 1 ? folders[0] : undefined } = config;
    if (organisation) return folders.find((name) => name.toLowerCase() === organisation.toLowerCase()) ?? organisation;
    const choice = folders.length > 0 ? ` (${folders.join(" or ")})` : "";
    return refuse(
      `The organisation${choice} is not known. Set "repository": { "organization": "…" } in ${config.file}.`,
    );
  });
}

function scan(root: string, config: SpecWeaveConfig): ChildRepo[] {
  const under = (folder: string): string[] => foldersIn(path.join(root, folder)).map((name) => `${folder}/${name}`);
  if (
    !under("repositories")
      .flatMap(under)
      .some((folder) => existsSync(path.join(root, folder, ".git")))
  )
    return [];
  return under(withOrganisation("repositories/{ORG}", root, config)).map((folder) => ({ path: folder, aliases: [] }));
}

export function foldersIn(folder: string): string[] {
  const isFolder = (each: string): boolean => statSync(each, { throwIfNoEntry: false })?.isDirectory() ?? false;
  if (!isFolder(folder)) return [];
  return readdirSync(folder)
    .filter((name) => !/^[._]/.test(name) && isFolder(path.join(folder, name)))
    .sort();
}
