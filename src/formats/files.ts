import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { MAXIMUM } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";

/** Where roles, presets and skills are looked for, in order of precedence. */
export type Origin = "project" | "user" | "shipped";

export function shippedFolder(name: "roles" | "presets" | "skills" | "schemas"): string {
  return fileURLToPath(new URL(`../../${name}`, import.meta.url));
}

export function userFolder(env: Env): string {
  return path.join(env.XDG_CONFIG_HOME || path.join(env.HOME || homedir(), ".config"), "ropeteam");
}

export function claudeFolder(env: Env): string {
  return env.CLAUDE_CONFIG_DIR || path.join(env.HOME || homedir(), ".claude");
}

/** The repository around `cwd`, or `cwd` outside one. */
export function projectRoot(cwd: string): string {
  for (let folder = path.resolve(cwd); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (statSync(path.join(folder, ".git"), { throwIfNoEntry: false })) return folder;
  }
  return path.resolve(cwd);
}

/** A file that a user wrote, with `\n` for line ends. Absent if there is no such file. */
export function readText(file: string): string | undefined {
  const stats = attempt(file, () => statSync(file));
  if (!stats) return undefined;
  if (!stats.isFile()) refuse(`${file} is not a file. Give the path of a text file.`);
  if (stats.size > MAXIMUM.fileBytes) refuse(`${file} is over ${MAXIMUM.fileBytes / 2 ** 20} MB. Make it smaller.`);
  const text = new TextDecoder().decode(attempt(file, () => readFileSync(file)));
  if (text.includes("\0")) refuse(`${file} is UTF-16 or binary, not UTF-8 text. Save it as UTF-8.`);
  return text.replace(/\r\n?/g, "\n");
}

function attempt<Value>(file: string, read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    return refuse(`${file} cannot be read (${code}). Check its permissions and links.`);
  }
}

/** The files under `folder`, at most `depth` folders down, in order. Links are followed, each folder once. */
export function filesUnder(folder: string, depth: number, seen = new Set<string>()): string[] {
  const real = depth >= 0 && attempt(folder, () => realpathSync(folder));
  if (!real || seen.has(real)) return [];
  seen.add(real);
  const entries = attempt(folder, () => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .sort((one, other) => (one.name < other.name ? -1 : 1))
    .flatMap((entry) => {
      const file = path.join(folder, entry.name);
      // A broken link counts as a file, so that whoever reads it names it.
      const isFolder = entry.isSymbolicLink() ? existsSync(`${file}/.`) : entry.isDirectory();
      return isFolder ? filesUnder(file, depth - 1, seen) : file;
    });
}

/** Never overwrites. */
export function createFile(file: string, text: string): string {
  try {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx" });
    return file;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EEXIST") refuse(`${file} already exists. Edit it, or move it away first.`);
    return refuse(`${file} cannot be written (${code}). Check the folder's permissions.`);
  }
}

/** Whether a path from a user's file stays inside the repository. */
export function isInside(file: string): boolean {
  return !/^([/\\~]|[a-z]:)/i.test(file) && !file.split(/[/\\]/).some((part) => /^(\.\.|\.git)$/i.test(part));
}
