import { createHash } from "node:crypto";
import { type Difference, EVERY_PATH, parseDifferences, type Store } from "./store.ts";

export interface FilePatch extends Difference {
  added: string[];
  removed: string[];
  /** The same for the same edit, wherever in the file a clean merge has moved it. */
  fingerprint: string;
}

export async function readPatches(store: Store, from: string, to: string): Promise<FilePatch[]> {
  // One line of context ties an edit to its place, and a clean merge never changes that line.
  const { stdout } = await store.git(["diff-tree", "-z", "--raw", "--patch", "-U1", ...EVERY_PATH, from, to]);
  if (stdout.length === 0) return [];
  const end = stdout.indexOf("\0\0");
  const differences = parseDifferences(stdout.toString("latin1", 0, end).split("\0"));
  const sections = cutSections(stdout.subarray(end + 2));
  return differences.map((difference, n) => {
    const lines = sections[n] ?? [];
    const marked = (sign: string): string[] =>
      lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(1));
    const { name, mode, id } = difference.after;
    const readable = lines.length > 0 && !lines.some((line) => line.includes("\uFFFD"));
    const fingerprint = createHash("sha256")
      .update(`${name}\0${mode}\0${readable ? lines.join("\n") : id}`)
      .digest("hex");
    return { ...difference, added: marked("+"), removed: marked("-"), fingerprint };
  });
}

/** The lines of each path's hunks. A file that became a link has two sections, with the same first line. */
function cutSections(patch: Buffer): string[][] {
  const sections: string[][] = [];
  let previous: Buffer | undefined;
  for (let start = 0; start < patch.length; ) {
    const end = patch.indexOf("\ndiff --git ", start) + 1 || patch.length;
    const section = patch.subarray(start, end);
    const title = section.subarray(0, section.indexOf("\n"));
    const hunks = section.indexOf("\n@@");
    const lines =
      hunks < 0
        ? []
        : section
            .toString("utf8", hunks + 1)
            .split("\n")
            .filter((line) => /^[-+ \\]/.test(line));
    sections.push(previous?.equals(title) ? [...(sections.pop() ?? []), ...lines] : lines);
    previous = title;
    start = end;
  }
  return sections;
}
