import type { RootContent } from "hast";
import { common, createLowlight } from "lowlight";

const lowlight = createLowlight(common);
/** Highlighting is slow on generated files, and of no use there. */
const MOST_HIGHLIGHTED = 60_000;

export interface Token {
  text: string;
  style?: string;
}

export interface PatchLine {
  kind: "hunk" | "same" | "added" | "removed";
  before?: number;
  after?: number;
  tokens: Token[];
}

/** Highlights the lines as one text, as a comment or a string may span several. */
function highlight(lines: string[], language: string | undefined): Token[][] {
  if (!language) return lines.map((text) => [{ text }]);
  const result: Token[][] = [[]];
  function visit(node: RootContent, style?: string): void {
    if (node.type === "element")
      for (const child of node.children) visit(child, String(node.properties.className?.[0]));
    if (node.type !== "text") return;
    for (const [n, text] of node.value.split("\n").entries()) {
      if (n > 0) result.push([]);
      result.at(-1)?.push({ text, style });
    }
  }
  for (const node of lowlight.highlight(language, lines.join("\n")).children) visit(node);
  return result;
}

export function parsePatch(patch: string, file: string): PatchLine[] {
  const ending = file.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  const language = patch.length <= MOST_HIGHLIGHTED && lowlight.registered(ending) ? ending : undefined;
  const [head = "", ...hunks] = patch.split(/\n(?=@@ )/);
  const note = (text: string): PatchLine => ({ kind: "hunk", tokens: [{ text }] });
  const modes = head.split("\n").filter((line) => /^(old mode|new mode|deleted file|Binary)/.test(line));
  return [
    ...modes.map(note),
    ...hunks.flatMap((hunk) => {
      const [title = "", ...rest] = hunk.split(/\ndiff --git /)[0]?.split("\n") ?? [];
      const lines = rest.filter((line) => !line.startsWith("\\"));
      let [before = 0, after = 0] = /-(\d+)\S* \+(\d+)/.exec(title)?.slice(1).map(Number) ?? [];
      const without = (sign: string): Iterator<Token[]> =>
        highlight(
          lines.filter((line) => !line.startsWith(sign)).map((line) => line.slice(1)),
          language,
        ).values();
      const [old, fresh] = [without("+"), without("-")];
      const rows = lines.map((line): PatchLine => {
        if (line.startsWith("+")) return { kind: "added", after: after++, tokens: fresh.next().value };
        const tokens = old.next().value;
        if (line.startsWith("-")) return { kind: "removed", before: before++, tokens };
        return { kind: "same", before: before++, after: after++, tokens: fresh.next().value };
      });
      return [note(title), ...rows];
    }),
  ];
}
