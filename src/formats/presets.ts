import path from "node:path";
import { refuse } from "../core/refusal.ts";
import { type Env, filesUnder, type Origin, shippedFolder, userFolder } from "./files.ts";
import { type Preset, presetSchema } from "./preset-schema.ts";
import { findTeamPresets } from "./specweave/team-presets.ts";
import type { RefuseAt } from "./validate.ts";
import { readYaml, YAML_FILE } from "./yaml-file.ts";

export const PROJECT_PRESETS = ".ropeteam/presets";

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

/** Every preset by its lower-case name: the project's over the user's over the shipped. */
export function findPresets(root: string, env: Env): Map<string, PresetEntry> {
  const folders: [Origin, string][] = [
    ["shipped", shippedFolder("presets")],
    ["user", path.join(userFolder(env), "presets")],
    ["project", path.join(root, PROJECT_PRESETS)],
  ];
  const presets = new Map<string, PresetEntry>();
  for (const [origin, folder] of folders) {
    if (origin === "project") for (const [name, entry] of findTeamPresets(root)) presets.set(name, entry);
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
export function loadPreset(name: string, presets: Map<string, PresetEntry>, cwd: string): PresetFile {
  const entry = presets.get(name.toLowerCase());
  if (entry) return entry.read();
  // A file that is named by its path may have come with the repository.
  if (YAML_FILE.test(name)) return readPreset(path.resolve(cwd, name), "project");
  return refuse(unknownPreset(name, presets));
}

export function unknownPreset(name: string, presets: Map<string, PresetEntry>): string {
  return `Unknown preset "${name}". Available presets: ${[...presets.keys()].sort().join(", ")}.`;
}

function readPreset(file: string, origin: Origin): PresetFile {
  const { value, refuseAt } = readYaml(file, presetSchema);
  return { name: nameOf(file), file, origin, preset: value, refuseAt };
}

function nameOf(file: string): string {
  return path.basename(file).replace(YAML_FILE, "").toLowerCase();
}
