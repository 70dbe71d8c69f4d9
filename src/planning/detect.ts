import { existsSync } from "node:fs";
import path from "node:path";
import { readText } from "../formats/files.ts";
import { detectProject, type Project } from "../formats/project.ts";
import { COMMAND_NAMES } from "../formats/projects/kind.ts";
import { type Checkout, readCommitted } from "../workspace/checkout.ts";

/** The project's commands, judged from the files that a team would start with. */
export async function detect({ root, head, files, uncommitted }: Checkout, withUncommitted = false): Promise<Project> {
  const changed = new Set(withUncommitted ? uncommitted : []);
  const present = [
    ...files.filter((file) => !changed.has(file)),
    ...[...changed].filter((file) => existsSync(path.join(root, file))),
  ];
  const texts = new Map<string, string | undefined>();
  const load = async (file: string): Promise<void> => {
    texts.set(file, changed.has(file) ? readText(path.join(root, file)) : await readCommitted(root, head, file));
  };
  // Detection cannot wait for git, so it runs again until it has every file that it asks for.
  for (;;) {
    const lacking = new Set<string>();
    const project = detectProject(present, (file) => {
      if (!texts.has(file)) lacking.add(file);
      return texts.get(file);
    });
    if (lacking.size === 0) return project;
    for (const file of lacking) await load(file);
  }
}

export function commandsByName(project: Project): Record<string, string> {
  return Object.fromEntries(COMMAND_NAMES.flatMap((name) => (project[name] ? [[name, project[name]]] : [])));
}

export function checksByName({ checks }: Project): Record<string, string> {
  return Object.fromEntries(checks.map(({ name, command }) => [name, command]));
}
