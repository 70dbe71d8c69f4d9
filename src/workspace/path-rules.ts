import { readlinkSync, realpathSync } from "node:fs";
import path from "node:path";
import { contains, privatePaths } from "./private-paths.ts";
import type { Confinement } from "./sandbox.ts";

export type Access = keyof Confinement;

export interface PathRule {
  /** With every link resolved. */
  path: string;
  /** As it was given. */
  named: string;
  access: Access;
}

const MOST_LINKS = 40;

/** The confinement and the private paths as one list, with one rule a path. A later rule overrides an earlier one. */
export function pathRules(confinement: Confinement, env: NodeJS.ProcessEnv): PathRule[] {
  const rulesOf = (access: Access, files: string[]): PathRule[] =>
    files.map((file) => ({ path: resolveLinks(file), named: path.resolve(file), access }));
  const secrets = rulesOf("hidden", privatePaths(env));
  // Version managers and agents install programs in private folders.
  const programs = (env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => secrets.some(({ named }) => folder.startsWith(`${named}/`)));
  const writable = rulesOf("writable", confinement.writable);
  // A program could otherwise widen its next launch, by putting a link where a named path is expected.
  const isGenuine = (rule: PathRule): boolean =>
    !writable.some(
      (outer) =>
        outer.named !== rule.named &&
        contains(outer.named, rule.named) &&
        rule.path !== path.join(outer.path, path.relative(outer.named, rule.named)),
    );
  const rules = [
    ...rulesOf("readable", programs),
    ...secrets,
    ...[...writable, ...rulesOf("readable", confinement.readable)].filter(isGenuine),
    ...rulesOf("hidden", confinement.hidden),
  ];
  return [...new Map(rules.map((rule) => [rule.path, rule])).values()].sort((a, b) => a.path.length - b.path.length);
}

/** `file` has its links resolved already. */
export function accessTo(rules: PathRule[], file: string): Access {
  return rules.findLast((rule) => contains(rule.path, file))?.access ?? "readable";
}

export function rulesAllow(rules: PathRule[], access: "read" | "write", file: string): boolean {
  const real = resolveLinks(file);
  // In this process, /proc shows the runtime's own environment and /dev its terminal.
  const isSystem = ["/proc", "/dev"].some((folder) => contains(folder, real)) && !contains("/dev/shm", real);
  const granted = isSystem ? "hidden" : accessTo(rules, real);
  return access === "read" ? granted !== "hidden" : granted === "writable";
}

/** Where opening or creating `file` would end up, even through a link to something that does not exist yet. */
export function resolveLinks(file: string, followed = 0): string {
  try {
    return realpathSync.native(file);
  } catch {
    if (path.dirname(file) === file) return file;
  }
  const folder = resolveLinks(path.dirname(file), followed);
  const entry = path.join(folder, path.basename(file));
  if (followed >= MOST_LINKS) return entry;
  try {
    const target = readlinkSync(entry);
    return resolveLinks(path.isAbsolute(target) ? target : `${folder}/${target}`, followed + 1);
  } catch {
    return entry;
  }
}
