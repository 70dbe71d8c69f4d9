import path from "node:path";
import { Refusal, refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { createFile, type Origin, projectRoot, readText } from "../formats/files.ts";
import { drawPreset } from "../formats/preset-graph.ts";
import { findPresets, loadPreset, PROJECT_PRESETS } from "../formats/presets.ts";
import { nameProblem } from "./names.ts";

export interface PresetSummary {
  name: string;
  file: string;
  origin: Origin;
  description: string;
  /** The first is the default. */
  modes: string[];
  /** Why it cannot be read. */
  problem?: string;
}

export function listPresets(cwd: string, env: Env): PresetSummary[] {
  const presets = findPresets(projectRoot(cwd), env);
  const sorted = [...presets].sort(([one], [other]) => (one < other ? -1 : 1));
  const summaries = sorted.map(([name, { file, origin, read }]): PresetSummary => {
    try {
      const { description = "", modes = {} } = read().preset;
      return { name, file, origin, description, modes: Object.keys(modes) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { name, file, origin, description: "", modes: [], problem: error.message };
    }
  });
  if (presets.unread)
    summaries.push({ name: "teamPresets", origin: "project", description: "", modes: [], ...presets.unread });
  return summaries;
}

/** The preset as a graph, in plain text. */
export function showPreset(cwd: string, env: Env, name: string): string {
  return drawPreset(loadPreset(name, findPresets(projectRoot(cwd), env), cwd));
}

/** Copies a preset into the project, comments and all, and gives the file. Under its own name it replaces the original. */
export function copyPreset(cwd: string, env: Env, name: string, newName?: string): string {
  const root = projectRoot(cwd);
  const presets = findPresets(root, env);
  const source = loadPreset(name, presets, cwd);
  const copy = (newName ?? source.name).toLowerCase();
  const problem = nameProblem(copy);
  if (problem) refuse(problem);
  const taken = presets.get(copy);
  if (taken?.origin === "project") refuse(`${taken.file} already exists. Edit it, or give the copy another name.`);
  return createFile(path.join(root, PROJECT_PRESETS, `${copy}.yaml`), readText(source.file) ?? "");
}
