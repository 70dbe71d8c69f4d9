import path from "node:path";
import { z } from "zod";
import type { Skill } from "../core/plan.ts";
import { Refusal } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { claudeFolder, filesUnder, readText, shippedFolder } from "./files.ts";
import { readFrontmatter } from "./frontmatter.ts";

/** The skills of these names that exist. A missing one adds a warning, unless `quiet`. */
export type FindSkills = (names: string[], quiet?: boolean) => Skill[];

interface Place {
  folder: string;
  plugin?: string;
}

const install = z.object({ installPath: z.string(), projectPath: z.string().optional() });
const installedPlugins = z.object({ plugins: z.record(z.string(), z.union([z.array(install), install])) });

/** Nothing is read until a skill is asked for. */
export function openSkills(root: string, env: Env, warnings: string[]): FindSkills {
  let files: { file: string; plugin?: string }[] | undefined;
  const read = new Map<string, Skill | undefined>();
  const found = new Map<string, Skill | undefined>();

  function skillIn(file: string): Skill | undefined {
    if (!read.has(file)) read.set(file, readSkill(file, warnings));
    return read.get(file);
  }

  function find(wanted: string): Skill | undefined {
    files ??= skillFiles(root, env);
    const [name, plugin] = wanted.toLowerCase().replace(/^\//, "").split(":").reverse();
    const byFolder = files.filter(({ file }) => path.basename(path.dirname(file)).toLowerCase() === name);
    const matches =
      byFolder.length > 0 ? byFolder : files.filter(({ file }) => skillIn(file)?.name.toLowerCase() === name);
    const match = matches.find((each) => plugin && each.plugin === plugin) ?? matches[0];
    return match && skillIn(match.file);
  }

  return (names, quiet) =>
    [...new Set(names)].flatMap((name) => {
      if (!found.has(name)) found.set(name, find(name));
      const skill = found.get(name);
      if (!skill && !quiet)
        warnings.push(`The skill "${name}" was not found, so members work without it. Add it to .claude/skills.`);
      return skill ?? [];
    });
}

/** Every readable skill. Of several with one name, the nearest to the project. */
export function listSkills(root: string, env: Env): Skill[] {
  const skills = skillFiles(root, env).flatMap(({ file }) => readSkill(file, []) ?? []);
  return [...Map.groupBy(skills, ({ name }) => name.toLowerCase()).values()].flatMap((same) => same.slice(0, 1));
}

function skillFiles(root: string, env: Env): { file: string; plugin?: string }[] {
  return places(root, env).flatMap(({ folder, plugin }) =>
    filesUnder(folder, 2)
      .filter((file) => /^skill\.md$/i.test(path.basename(file)))
      .map((file) => ({ file, plugin })),
  );
}

function places(root: string, env: Env): Place[] {
  return [
    { folder: path.join(root, ".claude/skills") },
    { folder: path.join(claudeFolder(env), "skills") },
    ...pluginPlaces(root, env),
    { folder: shippedFolder("skills") },
  ];
}

function pluginPlaces(root: string, env: Env): Place[] {
  try {
    const text = readText(path.join(claudeFolder(env), "plugins/installed_plugins.json")) ?? "";
    return Object.entries(installedPlugins.parse(JSON.parse(text)).plugins).flatMap(([id, installs]) =>
      [installs]
        .flat()
        .filter(({ projectPath = root }) => projectPath === root)
        .map(({ installPath }) => ({
          folder: path.join(installPath, "skills"),
          plugin: id.split("@")[0]?.toLowerCase(),
        })),
    );
  } catch {
    return [];
  }
}

function readSkill(file: string, warnings: string[]): Skill | undefined {
  try {
    const recognise = (key: string): string | undefined => /^(name|description)$/i.exec(key)?.[0].toLowerCase();
    const { name, description } = Object.fromEntries(readFrontmatter(file, readText(file) ?? "", recognise).entries);
    return {
      name: String(name ?? path.basename(path.dirname(file))),
      description: String(description ?? "").trim(),
      file,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    warnings.push(error.message);
    return undefined;
  }
}
