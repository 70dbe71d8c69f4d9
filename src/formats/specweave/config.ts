import path from "node:path";
import { Refusal, refuse } from "../../core/refusal.ts";
import { readText } from "../files.ts";
import { isMap } from "../validate.ts";

/** What Ropeteam uses of `.specweave/config.json`. Every key is optional, and the others are SpecWeave's own. */
export interface SpecWeaveConfig {
  file: string;
  tdd: boolean;
  enforcement: "strict" | "warn" | "off";
  coverage?: number;
  /** By kind of test: unit, integration, e2e. */
  coverageTargets: [string, number][];
  /** From the first of the config's three places that has one. */
  organisation?: string;
  childRepos: { path: string; aliases: string[] }[];
  teamPresets: Record<string, unknown>;
  /** Why it cannot be read. The rest is then the defaults, and whatever depends on it must refuse. */
  problem?: string;
}

export function readSpecWeaveConfig(root: string): SpecWeaveConfig {
  const file = path.join(root, ".specweave/config.json");
  try {
    return settingsOf(file, readJson(file));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...settingsOf(file, {}), problem: error.message };
  }
}

function settingsOf(file: string, config: unknown): SpecWeaveConfig {
  const testing = (key: string): unknown => dig(config, "testing", key);
  const childRepos = [dig(config, "umbrella", "childRepos"), dig(config, "workspace", "repos")]
    .flatMap(valuesOf)
    .flatMap((repo) => {
      const written = textOf(dig(repo, "path"));
      const aliases = ["id", "name", "prefix"].flatMap((key) => textOf(dig(repo, key)) ?? []);
      return written ? { path: path.posix.normalize(written.replaceAll("\\", "/")).replace(/\/$/, ""), aliases } : [];
    });
  const profiles = valuesOf(dig(config, "sync", "profiles")).map((profile) => dig(profile, "config"));
  const organisation = [
    dig(config, "repository", "organization"),
    ...profiles.map((profile) => dig(profile, "owner") ?? dig(profile, "organization")),
    /^repositories\/([^/{]+)\//.exec(childRepos[0]?.path ?? "")?.[1],
  ]
    .map(textOf)
    .find(Boolean);
  const presets = dig(config, "teamPresets") ?? {};
  const enforcement = textOf(testing("tddEnforcement"))?.toLowerCase();
  const targets = testing("coverageTargets");
  return {
    file,
    tdd: isTestFirst(testing("defaultTestMode")) ?? false,
    enforcement: enforcement === "warn" || enforcement === "off" ? enforcement : "strict",
    coverage: percentOf(testing("defaultCoverageTarget")),
    coverageTargets: Object.entries(isMap(targets) ? targets : {}).flatMap(([kind, target]): [string, number][] => {
      const percent = percentOf(target);
      return percent ? [[kind, percent]] : [];
    }),
    organisation,
    childRepos,
    teamPresets: isMap(presets)
      ? presets
      : refuse(`${file}: "teamPresets" must hold presets by name: { "mine": { "agents": […] } }.`),
  };
}

/** Absent if there is no such file, or it is empty. */
export function readJson(file: string): unknown {
  const text = readText(file)?.trim();
  try {
    return text ? JSON.parse(text) : undefined;
  } catch (error) {
    return refuse(`${file} is not valid JSON: ${(error as Error).message}. Correct it there.`);
  }
}

export function dig(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (isMap(inner) ? inner[key] : undefined), value);
}

export function textOf(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim()) || undefined;
}

/** Absent if no mode is given. */
export function isTestFirst(mode: unknown): boolean | undefined {
  const text = textOf(mode);
  return text === undefined ? undefined : /^(?:tdd|test-first)$/i.test(text);
}

function valuesOf(value: unknown): unknown[] {
  return typeof value === "object" && value !== null ? Object.values(value) : [];
}

function percentOf(value: unknown): number | undefined {
  const percent = Number.parseFloat(String(value));
  return percent > 0 && percent <= 100 ? percent : undefined;
}
