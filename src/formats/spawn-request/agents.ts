import { badLine, isNone, type Line } from "../squad-text.ts";
import type { RequestedAgent, SpawnRequest } from "./request.ts";

const FIELDS = ["name", "type", "model", "role", "owns", "output"];
const ALIASES = new Map([
  ["agent type", "type"],
  ["subagent type", "type"],
  ["own", "owns"],
  ["scope", "owns"],
  ["file scope", "owns"],
]);
const ARROW = / ?(?:[-=–—]{1,2}>|[→⇒➔➜⟶]) ?| (?:--?|[–—]) /;

/** The first word of a value, without quotes or emphasis and without the remark that may follow it. */
export function firstWord(value: string): { word: string; rest: string } {
  const [whole = "", word = ""] =
    /^[*_`"'@ ]{0,6}([\p{L}\d](?:[\p{L}\d_./:@-]{0,200}[\p{L}\d])?)[*_`"']{0,4}/u.exec(value) ?? [];
  return { word, rest: value.slice(whole.length).trim() };
}

export function readAgents(lines: Line[]): RequestedAgent[] {
  const entries: { start: Line; fields: Map<string, Line> }[] = [];
  let last: Line | undefined;
  for (const line of lines) {
    const label = ALIASES.get(line.label) ?? line.label.replace(/^agent \d+$/, "name");
    if (label === "name" && line.value) entries.push({ start: line, fields: new Map() });
    else if (label === "name") continue;
    const { fields } = entries.at(-1) ?? badLine(line, 'start each agent with "1. Name: its-name".');
    if (line.value !== undefined && FIELDS.includes(label)) {
      if (fields.has(label)) badLine(line, 'this agent has that field already. Start the next with "Name:".');
      last = { ...line, label };
      fields.set(label, last);
    } else if (last?.label === "owns" && line.value === undefined && (line.listed || line.indented)) {
      last.value = `${last.value}, ${line.text}`;
    } else if (last?.label === "role" && (line.value === undefined || line.label.split(" ").length > 2)) {
      last.value = last.value ? `${last.value} ${line.text}` : line.text;
    } else badLine(line, "an agent has Name, Type, Model, Role, Owns and Output lines. Put anything else in its Role.");
  }
  const seen = new Set<string>();
  return entries.map(({ start, fields }) => {
    const agent = readAgent(start, fields);
    if (seen.has(agent.name)) badLine(start, "another agent has this name. Rename one.");
    seen.add(agent.name);
    return agent;
  });
}

function readAgent(start: Line, fields: Map<string, Line>): RequestedAgent {
  const value = (name: string): string =>
    fields.get(name.toLowerCase())?.value || badLine(start, `this agent needs a "${name}:" line with a value.`);
  const word = (name: string): string => {
    const { word, rest } = firstWord(value(name));
    // A model may be followed by anything ("sonnet for speed"); a second word in a name or type is part of it.
    const runsOn =
      name === "Model"
        ? /^(?:\||or )/.test(rest) || /^[a-z]+\/(?:sonnet|opus|haiku)\//i.test(word)
        : /^[\p{L}\d]/u.test(rest);
    return word && !runsOn
      ? word
      : badLine(fields.get(name.toLowerCase()) ?? start, `give one ${name}, as a single word.`);
  };
  const name = word("Name").toLowerCase();
  if (!/^[a-z\d][a-z\d_-]{0,63}$/.test(name)) badLine(start, 'use letters, digits and hyphens, as in "api-builder".');
  const model = fields.has("model")
    ? word("Model").replace(/^(?:opus|sonnet|haiku|default|inherit)$/i, (alias) => alias.toLowerCase())
    : "default";
  const owns = fields.get("owns");
  const output = fields.get("output");
  return {
    name,
    type: word("Type"),
    ...(model !== "default" && model !== "inherit" && { model }),
    role: value("Role"),
    ...(owns && { owns: readPaths(owns) }),
    ...(output && { output: readFolder(output) }),
  };
}

/** Commas inside a glob's braces separate nothing. "none" is an empty list. */
function readPaths(line: Line): string[] {
  const value = (line.value ?? "").replace(/ \([^()]*\)/g, "").replace(/ (?:--|[–—]) .*/, "");
  if (isNone(value) || /^read[ -]?only$/i.test(value)) return [];
  const paths = (value.match(/(?:\{[^{}]*\}|[^,;])+/g) ?? [])
    .map((path) => path.trim().replace(/^and /, ""))
    .filter(Boolean);
  if (paths.length === 0) badLine(line, 'list paths, as in "src/api/, docs/api.md", or write "none".');
  return paths.map((written) => {
    const quoted = /^([`"'])([^`"']+)\1\.?$/.exec(written)?.[2];
    if (!quoted && /[ `]/.test(written))
      badLine(line, "separate paths with commas, and quote a path that has a space.");
    const path = (quoted ?? written).replaceAll("\\", "/").replace(/^\.\/(?=.)/, "");
    if (/^!?(?:[/~$]|[a-z]:)/i.test(path) || path.split("/").includes("..")) {
      badLine(line, "give a path inside the repository, from its root. Only work there is kept.");
    }
    return path;
  });
}

export function readFolder(line: Line): string {
  const [folder, second] = readPaths(line);
  return folder && !second ? folder : badLine(line, 'name one folder, as in "Output: docs/export/".');
}

export function readSkills(lines: Line[], names: Set<string>): Pick<SpawnRequest, "existingSkills" | "missingSkills"> {
  const skills: ReturnType<typeof readSkills> = { existingSkills: [], missingSkills: [] };
  let kind: string | undefined;
  for (const line of lines) {
    const labelled = /^(?:existing|missing)(?: skills?)?$/.test(line.label);
    if (labelled) kind = line.label.split(" ")[0];
    const value = labelled ? (line.value ?? "") : line.text;
    if (value === "" || /^[*_("]{0,3}(?:no |(?:none|n\/a)(?![a-z\d-]))/i.test(value)) continue;
    const missing = skills.missingSkills.at(-1);
    if (kind === "missing" && missing && !labelled && !line.listed) {
      missing.spec = `${missing.spec} ${value}`;
      continue;
    }
    const arrow = ARROW.exec(value) ?? / (?=\(?assigned to)/i.exec(value);
    const listed = value
      .slice(0, arrow?.index)
      .replace(/\([^()]*\)/g, "")
      .split(",")
      .map((name) => firstWord(name).word);
    const after = arrow ? value.slice(arrow.index + arrow[0].length) : "";
    if (!kind || listed.includes("") || listed.length > 20) {
      badLine(line, 'write "- Existing: skill -> assigned to agent" or "- Missing: skill -> what it should do".');
    }
    const agents = kind === "existing" ? assignees(line, after, names) : [];
    for (const name of listed) {
      if (kind === "missing") skills.missingSkills.push({ name, spec: after });
      else skills.existingSkills.push({ name, agents });
    }
  }
  return skills;
}

function assignees(line: Line, text: string, names: Set<string>): string[] {
  const words = text.toLowerCase().match(/[a-z\d][\w-]*/g) ?? [];
  const named = [...new Set(words.filter((word) => names.has(word)))];
  const everyone = !/assigned to/i.test(text) || /\b(?:all|every|everyone|both)\b/i.test(text);
  if (named.length === 0 && !everyone) badLine(line, `assign it to a requested agent: ${[...names].join(", ")}.`);
  return named;
}
