import path from "node:path";
import { clip } from "../../briefs/quote.ts";
import { refuse } from "../../core/refusal.ts";
import { readText, shippedFolder } from "../../formats/files.ts";
import { listRoles, roleKey } from "../../formats/roles.ts";
import { suggest } from "../../formats/spelling.ts";
import { writeConfig } from "../../planning/init.ts";
import { copyPreset, listPresets, showPreset } from "../../planning/preset-commands.ts";
import { saveDraftedRoles } from "../../team/drafted-roles.ts";
import { findTeam } from "../../team/folders.ts";
import { type Cell, here, indent, painter, print, printJson, table } from "../../text/output.ts";
import { printable } from "../../text/printable.ts";

const { cwd, env } = here();
const paint = painter(process.stdout);

export async function init(): Promise<void> {
  const { file, text } = await writeConfig(cwd);
  print(`Wrote ${file}:\n\n${indent(text.trim())}\n\nNext: ropeteam run "<goal>" --dry-run`);
}

export async function roles(name: string | undefined, flags: { json?: boolean; save?: string }): Promise<void> {
  if (flags.save !== undefined) {
    return print(
      saveDraftedRoles(findTeam(here(), flags.save))
        .map((file) => `Wrote ${file}`)
        .join("\n") || "That team drafted no roles.",
    );
  }
  const all = listRoles(cwd, env, (warning) => process.stderr.write(`Note: ${printable(warning)}\n`));
  if (name !== undefined) {
    const names = all.map((role) => role.name);
    const role =
      all.find((each) => roleKey(each.name) === roleKey(name)) ??
      refuse(`Unknown role "${name}". ${suggest(name, names)}`);
    return flags.json ? printJson(role) : print(`File: ${role.file}\n\n${readText(role.file)?.trimEnd()}`);
  }
  if (flags.json) return printJson(all);
  const rows = all.map(({ name, file, description }): Cell[] => [
    ["bold", name],
    ["dim", file.startsWith(shippedFolder("roles")) ? "" : "yours"],
    clip(description, 100),
  ]);
  process.stdout.write(`${table(paint, rows)}\n`);
  hint(
    'Read one: ropeteam roles <name>\nAsk one:  ropeteam ask <name> "<question>"\nAdd one:  .claude/agents/<name>.md',
  );
}

/** On stderr, so that a list can be piped. */
function hint(text: string): void {
  process.stderr.write(`\n${painter(process.stderr)("dim", text)}\n`);
}

export async function presets(name: string | undefined, flags: { json?: boolean }): Promise<void> {
  if (name !== undefined) return show(name);
  const all = listPresets(cwd, env);
  if (flags.json) return printJson(all);
  const rows = all.map(({ name, origin, description, modes, problem }): Cell[] => [
    ["bold", name],
    ["dim", origin === "shipped" ? "" : origin],
    problem ? ["bad", problem] : `${description}${modes.length > 0 ? ` Modes: ${modes.join(", ")}.` : ""}`,
  ]);
  process.stdout.write(`${table(paint, rows)}\n`);
  hint(
    'See one:  ropeteam presets show <name>\nRun one:  ropeteam run --preset <name> "<goal>"\nEdit one: ropeteam presets copy <name> [new-name]',
  );
}

export async function show(name: string): Promise<void> {
  print(showPreset(cwd, env, name));
}

export async function copy(name: string, newName: string | undefined): Promise<void> {
  const file = copyPreset(cwd, env, name, newName);
  print(`Wrote ${file}`);
  hint(`Edit it, then: ropeteam run --preset ${path.basename(file, ".yaml")} "<goal>" --dry-run`);
}
