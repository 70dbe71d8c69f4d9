import path from "node:path";
import { stringify } from "yaml";
import { refuse } from "../core/refusal.ts";
import { findConfig, PROJECT_CONFIG } from "../formats/config.ts";
import type { Config } from "../formats/config-schema.ts";
import { createFile } from "../formats/files.ts";
import { inspectCheckout } from "../workspace/checkout.ts";
import { checksByName, commandsByName, detect } from "./detect.ts";

/** Writes the project's config from what is detected. What is not detected becomes a commented example. */
export async function writeConfig(cwd: string): Promise<{ file: string; text: string }> {
  const checkout = await inspectCheckout(cwd);
  const file = path.join(checkout.root, PROJECT_CONFIG);
  const existing = findConfig(path.dirname(file));
  if (existing) refuse(`${existing} already exists. Edit it, or move it away first.`);

  const project = await detect(checkout, true);
  const { setup, app } = project;
  const commands = commandsByName(project);
  const checks = project.checks.length > 0 && checksByName(project);
  const text = [
    section("Every task must pass these before it lands.", checks && { checks }, { checks: { test: "make test" } }),
    section("Prepares each workspace.", setup && { setup }, { setup: "make install" }),
    section("Ignored files that each workspace needs. They never land.", false, { copy: [".env"] }),
    section("Starts the app on $PORT, for QA in a browser.", app && { app }, { app: "make serve" }),
    section(
      "Run only where a preset names them: coverage, migrate, rollback.",
      Object.keys(commands).length > 0 && { commands },
      {
        commands: { migrate: "make migrate", rollback: "make rollback" },
      },
    ),
    section("The team pauses at a limit.", false, { limits: { usd: 20, agents: 4 } }),
  ].join("\n");
  return { file: createFile(file, text), text };
}

function section(purpose: string, found: Config | false | "" | undefined, example: Config): string {
  const yaml = stringify(found || example, { lineWidth: 0 });
  return `# ${purpose}\n${found ? yaml : yaml.replace(/^(?=.)/gm, "# ")}`;
}
