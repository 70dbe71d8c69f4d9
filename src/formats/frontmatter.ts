import { parseDocument } from "yaml";
import { refuse } from "../core/refusal.ts";
import { isMap } from "./validate.ts";

export interface Frontmatter {
  /** In the file's order, under the names that `recognise` gave. A key may repeat. */
  entries: [key: string, value: unknown][];
  body: string;
}

/** The usual name of a key that the reader cares for. */
type Recognise = (key: string) => string | undefined;

/** A key, the value on its line, and the lines that follow. */
interface Part {
  key: string;
  first: string;
  rest: string[];
}

const RULE = /^\s*(-{3,}|[—–][—–-]*)\s*$/;
const KEY = /^(\s*)["']?([a-z][\w -]{0,30}?)["']?\s*[:：=](.*)$/i;
/** Frontmatter further down than this is an example in the prompt. */
const MOST_LINES_ABOVE = 12;

/** Reads frontmatter as YAML, or key by key where it is not valid YAML. */
export function readFrontmatter(file: string, text: string, recognise: Recognise): Frontmatter {
  const lines = text.trim().split("\n");
  const known = (line = ""): boolean => Boolean(recognise(KEY.exec(line)?.[2] ?? ""));
  const open = known(lines[0]) ? -1 : lines.findIndex((line, at) => at <= MOST_LINES_ABOVE && RULE.test(line));
  const whole = { entries: [], body: lines.join("\n") };
  if (open < 0 && !known(lines[0])) return whole;

  const indent = indentOf(lines[open] ?? "");
  const close = lines.findIndex((line, at) => at > open && RULE.test(line) && indentOf(line) <= indent + 1);
  const block = lines.slice(open + 1, close < 0 ? undefined : close);
  if (open > 0 && !(KEY.test(block.find((line) => /^\s*[^#\s]/.test(line)) ?? "") && block.some(known))) return whole;
  if (close < 0) {
    return block.some(known) ? refuse(`${file}: The frontmatter never ends. Add a line of "---" after it.`) : whole;
  }
  const source = block.map((line) =>
    line.replace(/^[\t\u00a0 ]+/, (space) => space.replace(/\t/g, "  ")).replaceAll("\u00a0", " "),
  );
  const strict = parse(source.join("\n"));
  const entries = isMap(strict) ? Object.entries(strict) : keyByKey(file, source, recognise);
  return {
    entries: entries.flatMap(([key, value]) => {
      const name = recognise(key);
      return name ? [[name, value]] : [];
    }),
    body: [...lines.slice(0, Math.max(open, 0)), ...lines.slice(close + 1)].join("\n").trim(),
  };
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** Absent if it is not valid YAML. */
function parse(source: string): unknown {
  // Looking for repeated keys takes quadratic time, and no real frontmatter is this long.
  if (source.split("\n").length > 2000) return undefined;
  try {
    const document = parseDocument(source, { prettyErrors: false, logLevel: "error" });
    return document.errors.length + document.warnings.length > 0 ? undefined : document.toJS();
  } catch {
    return undefined;
  }
}

function keyByKey(file: string, lines: string[], recognise: Recognise): [string, unknown][] {
  const margin = indentOf(lines.find((line) => KEY.test(line)) ?? "");
  const parts: Part[] = [];
  for (const line of lines) {
    const [, space = "", key = "", value = ""] = KEY.exec(line) ?? [];
    const last = parts.at(-1);
    // Under a key that has its value, an indented key is a slip. Under an open one, it is part of the value.
    const nested = space.length > margin && last && /^([|>][-+\d]*)?$/.test(last.first);
    // A description's examples have lines such as `user: "…"`.
    const prose = last && recognise(last.key) === "description" && /^(user|assistant|[A-Z].*)$/.test(key);
    const starts = key && !nested && (recognise(key) || (space.length <= margin && !prose));
    if (starts) parts.push({ key, first: value.trim(), rest: [] });
    else if (isStray(line, margin, last, recognise)) {
      refuse(
        `${file}: "${line.trim().slice(0, 40)}" is not "key: value". Repair it, or end the frontmatter above it with "---".`,
      );
    } else last?.rest.push(line);
  }
  return parts.map(({ key, first, rest }) => {
    const parsed = parse([`value: ${first}`, ...rest.map((line) => ` ${line}`)].join("\n"));
    const raw = [first.replace(/^[|>][-+\d]*$/, ""), ...rest].join("\n").trim();
    return [key, isMap(parsed) ? parsed.value : raw.replace(/^(["'])(.*)\1$/s, "$2")];
  });
}

/** Only a description runs on without indentation. Elsewhere such a line may be a broken limit, or the prompt. */
function isStray(line: string, margin: number, last: Part | undefined, recognise: Recognise): boolean {
  if (indentOf(line) > margin || /^\s*($|[-*#\]}])/.test(line)) return false;
  if (/^[a-z-]*[tT]ools? +[A-Z[]/.test(line)) return true;
  const key = last && recognise(last.key);
  return Boolean(key && key !== "description" && !/[,[]\s*$/.test(last.rest.at(-1) ?? last.first));
}
