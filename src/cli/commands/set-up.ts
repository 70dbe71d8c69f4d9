import { listRoles } from "../../formats/roles.ts";
import { writeConfig } from "../../planning/init.ts";
import { copyPreset, listPresets, showPreset } from "../../planning/preset-commands.ts";
import { saveDraftedRoles } from "../../team/drafted-roles.ts";
import { findTeam } from "../../team/folders.ts";
import { here, indent, painter, print, printJson, table } from "../output.ts";
import { printable } from "../printable.ts";

const { cwd, env } = here();
const paint = painter(process.stdout);

export async function init(): Promise<void> {
  const { file, text } = await writeConfig(cwd);
  print(`Wrote ${file}:\n\n${indent(text.trim())}`);
}

export async function roles(flags: { json?: boolean; save?: string }): Promise<void> {
  if (flags.save !== undefined) {
    return print(
      saveDraftedRoles(findTeam(here(), flags.save))
        .map((file) => `Wrote ${file}`)
        .join("\n") || "That team drafted no roles.",
    );
  }
  const all = listRoles(cwd, env, (warning) => process.stderr.write(`Note: ${printable(warning)}\n`));
  if (flags.json) return printJson(all);
  process.stdout.write(
    `${table(
      paint,
      all.map(({ name, description }) => [["bold", name], description.slice(0, 100)]),
    )}\n`,
  );
}

export async function presets(flags: { json?: boolean }): Promise<void> {
  const all = listPresets(cwd, env);
  if (flags.json) return printJson(all);
  const rows = all.map(({ name, origin, description, modes, problem }): Parameters<typeof table>[1][number] => [
    ["bold", name],
    ["dim", origin === "shipped" ? "" : origin],
    problem ? ["bad", problem] : `${description}${modes.length > 0 ? ` Modes: ${modes.join(", ")}.` : ""}`,
  ]);
  process.stdout.write(`${table(paint, rows)}\n`);
}

export async function show(name: string): Promise<void> {
  print(showPreset(cwd, env, name));
}

export async function copy(name: string, newName: string | undefined): Promise<void> {
  print(`Wrote ${copyPreset(cwd, env, name, newName)}`);
}
