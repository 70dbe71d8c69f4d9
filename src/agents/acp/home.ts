import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Confinement } from "../../workspace/sandbox.ts";
import type { Seat } from "../driver.ts";

/** A member's stand-in for the folder where an agent keeps its login, settings and conversations. */
export interface Home {
  /** Relative to the seat's `stateDir`. */
  folder: string;
  /** Entries that hold conversations. The rest is removed, so that no setting that the agent wrote takes effect. */
  keep: RegExp;
  /** The user's own folder. */
  source: string;
  /** Files of `source` that are linked and writable. They are never opened here. */
  login: string[];
  /** Files of `source` that are linked and read-only. */
  settings: string[];
}

/** Builds the home, and gives what the sandbox must allow for its links. */
export function furnish({ stateDir }: Seat, home: Home): Pick<Confinement, "readable" | "writable"> {
  const folder = realFolder(stateDir, home.folder);
  for (const entry of readdirSync(folder)) {
    if (!home.keep.test(entry)) rmSync(path.join(folder, entry), { recursive: true, force: true });
  }
  const link = (names: string[]): string[] => {
    const files = names.map((name) => path.join(home.source, name)).filter((file) => existsSync(file));
    for (const file of files) symlinkSync(file, path.join(folder, path.basename(file)));
    return files;
  };
  return { writable: link(home.login), readable: link(home.settings) };
}

/** Writes a file in `stateDir` and gives its path. It follows no link that the agent may have left there. */
export function writeState({ stateDir }: Seat, name: string, text: string): string {
  const file = path.join(realFolder(stateDir, path.dirname(name)), path.basename(name));
  rmSync(file, { recursive: true, force: true });
  writeFileSync(file, text, { flag: "wx" });
  return file;
}

export function userHome({ userEnv }: Seat): string {
  return userEnv.HOME || os.homedir();
}

/** Empty if the user has no such file. */
export function readSettings(file: string): string {
  return existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : "";
}

/** The user's variables whose names match, or are named in the agent's settings, as a provider's key is. */
export function userVariables({ userEnv }: Seat, names: RegExp, settings = ""): Record<string, string> {
  const named = new Set(settings.match(/\w+/g));
  const isWanted = (name: string): boolean => names.test(name) || (named.has(name) && /KEY|TOKEN|SECRET/.test(name));
  return Object.fromEntries(
    Object.entries(userEnv).flatMap(([name, value]) => (value && isWanted(name) ? [[name, value]] : [])),
  );
}

function realFolder(root: string, relative: string): string {
  let folder = root;
  for (const name of relative.split("/")) {
    folder = path.join(folder, name);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(folder, { force: true });
    mkdirSync(folder);
  }
  return folder;
}
