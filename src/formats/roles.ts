import path from "node:path";
import { stringify } from "yaml";
import type { Role } from "../core/plan.ts";
import { Refusal, refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { claudeFolder, createFile, filesUnder, projectRoot, readText, shippedFolder } from "./files.ts";
import { nameOfFile, type RoleFile, readRoleFile } from "./role-file.ts";
import { canWrite } from "./role-tools.ts";

export interface RoleLibrary {
  /** Of every role that can be read. */
  names: string[];
  /** Refuses if the file that the name stands for cannot be read, so that a laxer role never stands in for it. */
  find(name: string): RoleFile | undefined;
  warnings: string[];
}

export interface RoleSummary {
  name: string;
  file: string;
  description: string;
  model?: string;
  /** `["*"]` for a file that lists none, and so has all. */
  tools: string[];
  disallowedTools: string[];
}

const DEEPEST_FOLDER = 8;

/** A role's name as a key: `Code Reviewer` is `code-reviewer`. */
export function roleKey(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, "-");
}

/** Users' files are read at once, since their names are inside them. Shipped ones are read when asked for. */
export function openRoles(root: string, env: Env): RoleLibrary {
  const warnings: string[] = [];
  const folders = new Set([path.join(claudeFolder(env), "agents"), path.join(root, ".claude/agents")]);
  const own = new Map([...folders].flatMap((folder) => [...readFolder(folder, warnings)]));
  const shipped = new Map(agentFiles(shippedFolder("roles")).map((file) => [nameOfFile(file), file]));
  const found = new Map<string, RoleFile | undefined>();

  function read(key: string): RoleFile | undefined {
    const role = own.get(key);
    if (role instanceof Refusal) throw role;
    const file = shipped.get(key);
    const original = file ? readRoleFile(file) : undefined;
    return role && original ? override(original, role) : (role ?? original);
  }

  return {
    names: [...new Set([...shipped.keys(), ...own.keys()])].filter((key) => !(own.get(key) instanceof Refusal)).sort(),
    find(name) {
      const key = roleKey(name);
      if (!found.has(key)) found.set(key, read(key));
      return found.get(key);
    },
    warnings,
  };
}

function override(original: RoleFile, role: RoleFile): RoleFile {
  const writes = role.runtime.writes ?? (canWrite(role) ? writesOf(original) : "nothing");
  return { ...role, runtime: { ...original.runtime, ...role.runtime, writes } };
}

export function writesOf(role: RoleFile): Role["writes"] {
  return role.runtime.writes ?? (canWrite(role) ? "code" : "nothing");
}

function agentFiles(folder: string): string[] {
  const files = filesUnder(folder, DEEPEST_FOLDER).filter((file) => /\.md$/i.test(file));
  const isMain = (file: string): boolean => /^agent\.md$/i.test(path.basename(file));
  // The other files in the folder of an AGENT.md are its templates and notes.
  const homes = new Set(files.filter(isMain).map((file) => path.dirname(file)));
  const inHome = (file: string): boolean =>
    path.dirname(file) !== folder && (homes.has(path.dirname(file)) || inHome(path.dirname(file)));
  return files.filter((file) => isMain(file) || !(inHome(file) || /^readme\.md$/i.test(path.basename(file))));
}

function readFolder(folder: string, warnings: string[]): Map<string, RoleFile | Refusal> {
  const roles = new Map<string, RoleFile | Refusal>();
  for (const file of agentFiles(folder)) {
    try {
      const role = readRoleFile(file);
      const rival = roles.get(roleKey(role.name));
      if (!rival || roleKey(nameOfFile(file)) === roleKey(role.name)) roles.set(roleKey(role.name), role);
      if (rival && !(rival instanceof Refusal)) {
        const [used, unused] = roles.get(roleKey(role.name)) === role ? [file, rival.file] : [rival.file, file];
        warnings.push(`${unused} is not used: ${used} is also named "${role.name}". Rename one.`);
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      warnings.push(error.message);
      roles.set(roleKey(claimedName(file)), error);
    }
  }
  return roles;
}

/** The role that an unreadable file is probably for. */
function claimedName(file: string): string {
  try {
    return /^name: *["']?([\w .-]+)/im.exec(readText(file) ?? "")?.[1] ?? nameOfFile(file);
  } catch {
    return nameOfFile(file);
  }
}

/** `warn` is told of each file that is left out. */
export function listRoles(cwd: string, env: Env, warn: (warning: string) => void = () => {}): RoleSummary[] {
  const library = openRoles(projectRoot(cwd), env);
  for (const warning of library.warnings) warn(warning);
  return library.names
    .flatMap((name) => library.find(name) ?? [])
    .map(({ name, file, description, model, tools = ["*"], disallowedTools = [] }) => ({
      name,
      file,
      description,
      model,
      tools,
      disallowedTools,
    }));
}

/** Writes a drafted role to the project's `.claude/agents`, and gives the file. */
export function saveRole(cwd: string, role: Role): string {
  const { name, prompt, player, skills, description, ...limits } = role;
  const key = roleKey(name);
  if (!/^[a-z0-9][a-z0-9-]*$/.test(key)) refuse(`"${name}" cannot name a file. Use letters, digits and dashes.`);
  const { model, effort, tier } = player;
  const named = skills.length > 0 ? skills.map((skill) => skill.name) : undefined;
  const frontmatter = stringify(
    { name: key, description, model, effort, tier, skills: named, ...limits },
    { lineWidth: 0 },
  );
  return createFile(path.join(projectRoot(cwd), ".claude/agents", `${key}.md`), `---\n${frontmatter}---\n${prompt}\n`);
}
