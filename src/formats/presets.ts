import path from "node:path";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import { filesUnder, type Origin, shippedFolder, userFolder } from "./files.ts";
import { type Preset, presetSchema } from "./preset-schema.ts";
import { readSpecWeaveConfig } from "./specweave/config.ts";
import { findTeamPresets } from "./specweave/team-presets.ts";
import type { RefuseAt } from "./validate.ts";
import { readYaml, YAML_FILE } from "./yaml-file.ts";

export const PROJECT_PRESETS = ".ropeteam/presets";
const CLASSIC = ["full-stack", "review", "testing", "tdd", "migration"];

export interface PresetFile {
  name: string;
  file: string;
  origin: Origin;
  preset: Preset;
  refuseAt: RefuseAt;
}

/** A preset that has been found but not read. */
export interface PresetEntry {
  file: string;
  origin: Origin;
  read(): PresetFile;
}

/** Every preset by its lower-case name. */
export interface Presets extends Map<string, PresetEntry> {
  /** SpecWeave's config, if it cannot be read, so that its `teamPresets` are missing. */
  unread?: { file: string; problem: string };
}

/** The project's outrank the user's, and those the shipped. */
export function findPresets(root: string, env: Env): Presets {
  const folders: [Origin, string][] = [
    ["shipped", shippedFolder("presets")],
    ["user", path.join(userFolder(env), "presets")],
    ["project", path.join(root, PROJECT_PRESETS)],
  ];
  const presets: Presets = new Map();
  const specweave = readSpecWeaveConfig(root);
  if (specweave.problem) presets.unread = { file: specweave.file, problem: specweave.problem };
  for (const [origin, folder] of folders) {
    if (origin === "project") for (const [name, entry] of findTeamPresets(root, specweave)) presets.set(name, entry);
    for (const file of filesUnder(folder, 0).filter((each) => YAML_FILE.test(each))) {
      const rival = presets.get(nameOf(file));
      const read = (): PresetFile =>
        rival?.origin === origin
          ? refuse(`${rival.file} and ${file} name the same preset. Keep one.`)
          : readPreset(file, origin);
      presets.set(nameOf(file), { file, origin, read });
    }
  }
  return presets;
}

/** By name, or by a path from `cwd`. */
export function loadPreset(name: string, presets: Presets, cwd: string): PresetFile {
  const entry = presets.get(name.toLowerCase());
  if (entry) return entry.read();
  // A file that is named by its path may have come with the repository.
  if (YAML_FILE.test(name)) return readPreset(path.resolve(cwd, name), "project");
  return refuse(unknownPreset(name, presets));
}

export function unknownPreset(name: string, presets: Presets): string {
  const names = new Set([...CLASSIC, ...[...presets.keys()].sort()]);
  return [
    `Unknown preset "${name}". Available presets: ${[...names].join(", ")}.`,
    'Run "ropeteam presets" to see what each does.',
    ...(presets.unread ? [`No teamPresets are listed, because ${presets.unread.problem}`] : []),
  ].join("\n");
}

function readPreset(file: string, origin: Origin): PresetFile {
  const { value, refuseAt } = readYaml(file, presetSchema);
  return { name: nameOf(file), file, origin, preset: value, refuseAt };
}

function nameOf(file: string): string {
  return path.basename(file).replace(YAML_FILE, "").toLowerCase();
}
