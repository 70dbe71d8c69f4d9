import path from "node:path";
import { z } from "zod";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";
import type { Config } from "./config-schema.ts";
import { claudeFolder, readText } from "./files.ts";

const groups = z.array(z.object({ hooks: z.array(z.object({ type: z.string(), command: z.string().optional() })) }));

const settingsSchema = z.object({
  disableAllHooks: z.boolean().optional(),
  hooks: z.object({ TaskCompleted: groups.optional(), TeammateIdle: groups.optional() }).optional(),
  permissions: z.object({ ask: z.array(z.string()).optional() }).optional(),
});

/** The team hooks and `ask` rules of each of Claude Code's settings files. */
export function readClaudeSettings(root: string, env: Env, warnings: string[]): Config[] {
  const files = [
    path.join(claudeFolder(env), "settings.json"),
    path.join(root, ".claude/settings.json"),
    path.join(root, ".claude/settings.local.json"),
  ].map((file) => ({ file, ...readSettings(file) }));
  const disabled = files.findLast((each) => each.disableAllHooks !== undefined)?.disableAllHooks;
  return files.map(({ file, hooks, permissions }) => {
    const commands = (event: "TaskCompleted" | "TeammateIdle"): string[] =>
      (disabled ? [] : (hooks?.[event] ?? []))
        .flatMap((group) => group.hooks)
        .flatMap(({ type, command }) => {
          if (type === "command" && command) return [command];
          warnings.push(`${file}: a ${event} hook of type "${type}" is not run. Only commands are.`);
          return [];
        });
    return {
      hooks: { TaskCompleted: commands("TaskCompleted"), TeammateIdle: commands("TeammateIdle") },
      askBefore: permissions?.ask?.map(globOfRule),
    };
  });
}

/** A broken file is refused, not skipped, since it may hold a gate. */
function readSettings(file: string): z.output<typeof settingsSchema> {
  const text = readText(file)?.trim() || "{}";
  try {
    return settingsSchema.parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error).replace(/\s+/g, " ") : (error as Error).message;
    return refuse(`${file} may hold hooks, but cannot be read: ${cause}. Repair the file.`);
  }
}

/** `Bash(git push:*)` is a glob on the command. A rule on another tool covers all its calls. */
function globOfRule(rule: string): string {
  const [, tool = rule, pattern] = /^([^(]+)\((.*)\)$/s.exec(rule.trim()) ?? [];
  if (tool === "Bash" && pattern) return pattern.replace(/[: ]\*$/, "*");
  return /^mcp__(?!.*(__|\*))/.test(tool) ? `${tool}__*` : tool;
}
