import { accessSync, constants } from "node:fs";
import path from "node:path";

/** Where `.ci/install` puts the programs that only tests need. */
const TOOLS = path.resolve(import.meta.dirname, "../../.tools");
const FOLDERS = [`${TOOLS}/node_modules/.bin`, `${TOOLS}/conda/bin`, ...(process.env.PATH ?? "").split(path.delimiter)];

export function findProgram(name) {
  return FOLDERS.map((folder) => path.join(folder, name)).find((file) => {
    try {
      accessSync(file, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** Gives the program's path, or skips the test with the reason. `.ci/run` allows no skip. */
export function needProgram(context, name) {
  const file = findProgram(name);
  if (file) return file;
  if (process.env.ROPETEAM_NO_SKIP) throw new Error(`${name} is not installed, and skipping is not allowed.`);
  return context.skip(`${name} is not installed`);
}

/** macOS brings its own. */
export function needSandbox(context) {
  if (process.platform !== "darwin") needProgram(context, "bwrap");
}
