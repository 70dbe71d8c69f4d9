import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { shellQuote } from "../workspace/shell-quote.ts";

export const CLI = path.join(import.meta.dirname, "../../bin/ropeteam.js");

/** A folder for `PATH` whose `ropeteam` is this very installation, run by this very Node. */
export function writeToolShim(teamDir: string): string {
  const folder = path.join(teamDir, "bin");
  mkdirSync(folder, { recursive: true });
  const script = `#!/bin/sh\nexec ${shellQuote(process.execPath)} ${shellQuote(CLI)} "$@"\n`;
  writeFileSync(path.join(folder, "ropeteam"), script, { mode: 0o755 });
  return folder;
}
