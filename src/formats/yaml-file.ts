import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from "yaml";
import type { z } from "zod";
import { refuse } from "../core/refusal.ts";
import { readText } from "./files.ts";
import { fold } from "./spelling.ts";
import { type Path, type RefuseAt, validate } from "./validate.ts";

export const YAML_FILE = /\.(ya?ml|json)$/i;

/** Keys whose numbers are names, so that `1.10` is not `1.1`. */
const NAMES = new Set(["id", "after", "member", "options"]);
const QUOTE = `Put text in quotes if it holds ": " or starts with one of ! * & { [ @ \``;

export interface YamlFile<Value> {
  value: Value;
  refuseAt: RefuseAt;
}

export function readYaml<Schema extends z.ZodType>(file: string, schema: Schema): YamlFile<z.output<Schema>> {
  const text = readText(file)?.replaceAll("\u00a0", " ") ?? refuse(`${file} does not exist. Check the path.`);
  const lineCounter = new LineCounter();
  // The library's own search for repeated keys takes quadratic time.
  const document = parseDocument(text, { lineCounter, uniqueKeys: false, prettyErrors: false, merge: true });
  const refuseOn = (offset: number, cause: string): never =>
    refuse(`${file}:${lineCounter.linePos(offset).line || 1}: ${cause}`);
  const refuseAt: RefuseAt = (path, cause) => refuseOn(offsetOf(document, path), cause);

  if (text.includes("\uFFFD")) refuseOn(text.indexOf("\uFFFD"), "This is not UTF-8 text. Save the file as UTF-8.");
  const fence = /^```/m.exec(text);
  if (fence) refuseOn(fence.index, "This is a Markdown fence. Remove the lines that start with ```.");
  const [problem] = [...document.errors, ...document.warnings];
  if (problem?.code === "MULTIPLE_DOCS") refuseOn(problem.pos[0], `A second document starts here. Remove the "---".`);
  if (problem) {
    const remedy = /^ *\t/m.test(text) ? "Indent with spaces, not tabs." : `Check the indentation. ${QUOTE}`;
    refuseOn(problem.pos[0], `This is not valid YAML: ${problem.message}. ${remedy}`);
  }
  keepMeaning(document, refuseOn);
  return { value: validate(schema, plainValue(document, file), refuseAt), refuseAt };
}

/** Catches what YAML would read, without a word, as something that the user did not mean. */
function keepMeaning(document: Document, refuseOn: (offset: number, cause: string) => never): void {
  visit(document, {
    Map(_, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        if (!isScalar(key)) refuseOn(map.range?.[0] ?? 0, `A key must be a word. ${QUOTE}`);
        const name = String(key.value);
        if (seen.has(name)) refuseOn(key.range?.[0] ?? 0, `"${name}" is given twice. Keep one.`);
        seen.add(name);
      }
    },
    Scalar(_, scalar, parents) {
      const offset = scalar.range?.[0] ?? 0;
      if (scalar.tag === "!") refuseOn(offset, `YAML drops a leading "!". Put the whole value in quotes.`);
      if (scalar.type === "PLAIN" && /^[“‘].*[”’]$/s.test(scalar.source ?? "")) {
        refuseOn(offset, `These curly quotes would be part of the value. Use straight quotes (").`);
      }
      if (typeof scalar.value !== "number") return;
      if (NAMES.has(fold(String(parents.findLast(isPair)?.key)))) scalar.value = scalar.source;
    },
  });
}

function plainValue(document: Document, file: string): unknown {
  try {
    return document.toJS() ?? {};
  } catch (error) {
    return refuse(`${file}: This is not valid YAML: ${(error as Error).message}. ${QUOTE}`);
  }
}

/** Where the deepest part of `path` that the file has begins. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const part of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => fold(String(key)) === fold(String(part))) : undefined;
    const item = isSeq(node) ? node.items[Number(part)] : pair?.key;
    if (!isNode(item)) continue;
    offset = item.range?.[0] ?? offset;
    node = pair ? pair.value : item;
  }
  return offset;
}
