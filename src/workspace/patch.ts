import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { type Difference, EVERY_PATH, parseDifferences, type Store } from "./store.ts";

export interface FilePatch extends Difference {
  /** From the line break before its first `@@`. Empty for a binary file. */
  hunks: Buffer;
  /** The same for the same edit, wherever in the file a clean merge has moved it. */
  fingerprint: string;
}

/** Longer patches are generated. As lines they would take many times their size, so only their start is split. */
const BYTES_READ = 1024 * 1024;

export async function readPatches(store: Store, from: string, to: string): Promise<FilePatch[]> {
  // One line of context ties an edit to its place, and a clean merge never changes that line.
  const { stdout } = await store.git(["diff-tree", "-z", "--raw", "--patch", "-U1", ...EVERY_PATH, from, to]);
  if (stdout.length === 0) return [];
  const end = stdout.indexOf("\0\0");
  const differences = parseDifferences(stdout.toString("latin1", 0, end).split("\0"));
  const sections = cutSections(stdout.subarray(end + 2));
  return differences.map((difference, n) => {
    const hunks = sections[n] ?? Buffer.alloc(0);
    const { name, mode, id } = difference.after;
    const readable = hunks.length > 0 && hunks.length <= BYTES_READ && isUtf8(hunks);
    const edit = readable
      ? linesOf(hunks)
          .filter((line) => /^[-+ \\]/.test(line))
          .join("\n")
      : id;
    return {
      ...difference,
      hunks,
      fingerprint: createHash("sha256").update(`${name}\0${mode}\0${edit}`).digest("hex"),
    };
  });
}

/** The lines that the patch adds (`+`), removes (`-`) or either (`+-`). */
export function changedLines({ hunks }: FilePatch, signs: "+" | "-" | "+-"): string[] {
  return linesOf(hunks).flatMap((line) => (line && signs.includes(line.charAt(0)) ? line.slice(1) : []));
}

export function addsConflictMarkers({ hunks }: FilePatch): boolean {
  return ["<", ">"].some((sign) => hunks.includes(`\n+${sign.repeat(7)} `));
}

function linesOf(hunks: Buffer): string[] {
  return hunks.toString("utf8", 0, BYTES_READ).split("\n");
}

/** The hunks of each path. A file that became a link has two sections, with the same first line. */
function cutSections(patch: Buffer): Buffer[] {
  const sections: Buffer[] = [];
  let previous: Buffer | undefined;
  for (let start = 0; start < patch.length; ) {
    const end = patch.indexOf("\ndiff --git ", start) + 1 || patch.length;
    const section = patch.subarray(start, end);
    const title = section.subarray(0, section.indexOf("\n"));
    const first = section.indexOf("\n@@");
    const hunks = section.subarray(first < 0 ? section.length : first);
    sections.push(previous?.equals(title) ? Buffer.concat([...sections.splice(-1), hunks]) : hunks);
    previous = title;
    start = end;
  }
  return sections;
}
