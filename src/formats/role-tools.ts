import { refuse } from "../core/refusal.ts";
import type { Frontmatter } from "./frontmatter.ts";
import { fold } from "./spelling.ts";
import { isMap } from "./validate.ts";

export interface ToolLimits {
  tools?: string[];
  disallowedTools?: string[];
}

const WRITERS = ["Write", "Edit", "MultiEdit", "NotebookEdit"];
const OTHERS = ["Read", "Grep", "Glob", "LS", "Bash", "WebFetch", "WebSearch", "Task", "Agent", "TodoWrite", "Skill"];
const SPELLINGS = new Map([...WRITERS, ...OTHERS].map((tool) => [fold(tool), tool]));
const TOOL = /[\w*][\w*:./@-]*( ?\([^()]*\))?/g;
const PHRASE = /[\w*]([\w*:./@ -]|\([^()]*\))*/g;

/** Every limit in the frontmatter holds: allowed tools are intersected, and denied ones added up. */
export function readToolLimits(file: string, entries: Frontmatter["entries"]): ToolLimits {
  let tools: string[] | undefined;
  const denied: string[] = [];
  const allow = (names: string[]): void => {
    if (names.includes("*")) return;
    const allowed = new Set(names);
    tools = tools?.filter((tool) => allowed.has(tool)) ?? [...allowed];
  };
  for (const [key, value] of entries) {
    if (key === "permissionMode" && /^\W*(plan|read.?only)/i.test(String(value))) denied.push(...WRITERS);
    if (key === "readOnly" && /^(true|yes|on)$/i.test(String(value))) denied.push(...WRITERS);
    if (key === "disallowedTools") {
      const names = toolNames(file, key, value);
      if (names.includes("*")) allow([]);
      else denied.push(...names);
    }
    if (key === "tools" && !isMap(value)) allow(toolNames(file, key, value));
    else if ((key === "tools" || key === "permission") && isMap(value)) {
      // OpenCode's form: `write: false`, `edit: deny`.
      const off = Object.keys(value).filter((tool) => /^(false|no|off|deny)$/i.test(String(value[tool])));
      const on = Object.keys(value)
        .filter((tool) => !off.includes(tool))
        .map(spell);
      if (off.includes("*") || (key === "tools" && off.length === 0 && on.includes("Read"))) allow(on);
      else denied.push(...off.flatMap((tool) => (key === "permission" && tool === "edit" ? WRITERS : [spell(tool)])));
      if (key === "tools" && Object.values(value).some(Array.isArray)) unclear(file, key);
      if (Array.isArray(value.deny)) denied.push(...toolNames(file, key, value.deny));
    }
  }
  return { tools, disallowedTools: denied.length > 0 ? [...new Set(denied)] : undefined };
}

export function canWrite({ tools, disallowedTools = [] }: ToolLimits): boolean {
  return (tools ?? ["Write", "Edit"])
    .map((tool) => tool.replace(/\(.*/s, ""))
    .some((tool) => WRITERS.includes(tool) && !disallowedTools.includes(tool));
}

/** From a list or a line, split at commas and spaces outside brackets such as `Bash(git diff:*)`. */
function toolNames(file: string, key: string, value: unknown): string[] {
  const items = [value ?? []].flat().map((item) => (typeof item === "string" ? item : unclear(file, key)));
  const line = items
    .join("\n")
    .replace(/(^|\s)#.*/g, "")
    .trim();
  if (/^(all|all tools|inherit)$/i.test(line)) return ["*"];
  if (/^none$/i.test(line)) return [];
  // "All tools except Write" would otherwise allow Write.
  if (/(^|\s)(except|but|not|no|without)\s|(^|[\s,[])!/i.test(line.replace(/\([^()]*\)/g, ""))) unclear(file, key);
  return (line.match(PHRASE) ?? []).flatMap((phrase) => {
    const words = (phrase.match(TOOL) ?? []).map(spell);
    // A name may hold spaces, but `Write Edit` is two.
    return words.some((word) => /^mcp__|\(/.test(word) || SPELLINGS.has(fold(word))) ? words : phrase.trim();
  });
}

function spell(tool: string): string {
  return tool.replace(/^[^(]+/, (name) => SPELLINGS.get(fold(name)) ?? name.trim());
}

function unclear(file: string, key: string): never {
  return refuse(`${file}: "${key}" is not a list of tool names. Write it like "${key}: Read, Grep".`);
}
