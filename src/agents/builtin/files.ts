import { isUtf8 } from "node:buffer";
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { MAXIMUM } from "../../core/plan.ts";
import { refuse } from "../../core/refusal.ts";
import { type OwnTool, type Place, parameters } from "./tool.ts";

const PAGE_CHARACTERS = 48_000;

export const Read: OwnTool<{ file_path: string; offset?: number; limit?: number }> = {
  description: "Reads a text file, or `limit` lines of it from line `offset`.",
  parameters: parameters({ file_path: "string" }, { offset: "integer", limit: "integer" }),
  run({ file_path, offset = 1, limit = 2000 }, place) {
    const lines = readText(file_path, place).split("\n");
    const first = Math.max(1, offset);
    if (first > lines.length) refuse(`${file_path} has only ${lines.length} lines.`);
    const page = lines.slice(first - 1, first - 1 + Math.max(1, limit)).join("\n");
    const shown = page.slice(0, PAGE_CHARACTERS).split("\n");
    // Only a line that fills a page alone is shown in part.
    if (page.length > PAGE_CHARACTERS && shown.length > 1) shown.pop();
    else if (page.length > PAGE_CHARACTERS) shown[0] += " [The rest of this line is left out.]";
    const next = first + shown.length;
    if (next <= lines.length) shown.push(`[${lines.length} lines in all. Go on with offset ${next}.]`);
    return shown.join("\n") || "[Empty]";
  },
};

export const Write: OwnTool<{ file_path: string; content: string }> = {
  description: "Creates or replaces a file, with its folders.",
  parameters: parameters({ file_path: "string", content: "string" }),
  request: writes,
  run({ file_path, content }, place) {
    const file = reach(file_path, "write", place);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
    return "Written.";
  },
};

export const Edit: OwnTool<{ file_path: string; old_string: string; new_string: string; replace_all?: boolean }> = {
  description: "Replaces exact text in a file. `old_string` must occur once, unless `replace_all` is set.",
  parameters: parameters(
    { file_path: "string", old_string: "string", new_string: "string" },
    { replace_all: "boolean" },
  ),
  request: writes,
  run({ file_path, old_string, new_string, replace_all }, place) {
    const file = reach(file_path, "write", place);
    const text = readText(file_path, place);
    // Models write LF, whatever the file has.
    const crlf = text.includes("\r\n") && !/(?<!\r)\n/.test(text);
    const fit = (part: string): string => (crlf ? part.replace(/\r?\n/g, "\r\n") : part);
    const pieces = text.split(fit(old_string || refuse("old_string is empty. Use Write to create a file.")));
    const count = pieces.length - 1;
    if (count === 0) refuse(`old_string is not in ${file_path}. Read the file, and copy the text with its spacing.`);
    if (count > 1 && !replace_all) refuse(`old_string occurs ${count} times. Add lines around it, or set replace_all.`);
    writeFileSync(file, pieces.join(fit(new_string)));
    return `Replaced ${count}.`;
  },
};

/** Refuses what is not UTF-8, which an edit would damage. */
export function readText(name: string, place: Place): string {
  const file = reach(name, "read", place);
  if (statSync(file).size > MAXIMUM.fileBytes) refuse(`${name} is too large. Use the shell on a part of it.`);
  const bytes = readFileSync(file);
  return isUtf8(bytes) ? bytes.toString() : refuse(`${name} is not UTF-8 text. Use the shell on it.`);
}

function writes({ file_path }: { file_path: string }, { cwd }: Place): { writes: string[] } {
  return { writes: [path.resolve(cwd, file_path)] };
}

/** These tools run outside the sandbox. They are synchronous, so that a check and its access stay together. */
function reach(name: string, access: "read" | "write", { cwd, sandbox, confinement }: Place): string {
  const file = path.resolve(cwd, name);
  if (!sandbox.allows(confinement, access, file)) refuse(`You may not ${access} ${name}. Work inside ${cwd}.`);
  // Opening a pipe or a device could block the whole team.
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) refuse(`${name} is not a regular file.`);
  return file;
}
