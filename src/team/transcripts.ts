// What members said and did, for people to read. It is too much for the journal, and nothing is decided from it.
import { appendFileSync, mkdirSync } from "node:fs";
import { open } from "node:fs/promises";
import path from "node:path";
import type { Activity } from "../agents/driver.ts";
import type { TeamFolder } from "./folders.ts";

type Said = Activity | { kind: "prompt"; text: string };

export type TranscriptEntry = { at: number } & Exclude<Said, { kind: "thinking" | "usage" }>;

const FLUSH_MS = 40;
/** Of one flush's text. A member that floods its output cannot fill the disk through here. */
const TEXT_KEPT = 64 * 1024;
const BYTES_PER_MEMBER = 64 * 1024 * 1024;
const BYTES_READ = 2 * 1024 * 1024;

export function transcriptFile({ dir }: TeamFolder, member: string): string {
  // Letters stay as they are: encoded, a long name in another script would be too long for a file.
  return path.join(dir, "transcripts", `${member.toLowerCase().replace(/[/\0%]/g, encodeURIComponent)}.jsonl`);
}

export class Transcripts {
  readonly #folder: TeamFolder;
  readonly #redact: (text: string) => string;
  readonly #waiting = new Map<string, TranscriptEntry[]>();
  readonly #written = new Map<string, number>();
  #timer?: NodeJS.Timeout;

  constructor(folder: TeamFolder, redact: (text: string) => string) {
    this.#folder = folder;
    this.#redact = redact;
    mkdirSync(path.join(folder.dir, "transcripts"), { recursive: true });
  }

  add(member: string, said: Said): void {
    if (said.kind === "thinking" || said.kind === "usage" || (this.#written.get(member) ?? 0) > BYTES_PER_MEMBER)
      return;
    const entries = this.#waiting.get(member) ?? [];
    this.#waiting.set(member, entries);
    const last = entries.at(-1);
    if (said.kind === "text" && last?.kind === "text") last.text = (last.text + said.text).slice(0, TEXT_KEPT);
    else entries.push({ ...said, at: Date.now() });
    this.#timer ??= setTimeout(() => this.close(), FLUSH_MS);
  }

  /** Writes what is waiting. A transcript that cannot be written is not worth stopping a team for. */
  close(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const mask = (_: string, value: unknown): unknown =>
      typeof value === "string" ? this.#redact(value).slice(0, TEXT_KEPT) : value;
    for (const [member, entries] of this.#waiting) {
      const lines = entries.map((entry) => `${JSON.stringify(entry, mask)}\n`).join("");
      this.#written.set(member, (this.#written.get(member) ?? 0) + lines.length);
      try {
        appendFileSync(transcriptFile(this.#folder, member), lines);
      } catch {}
    }
    this.#waiting.clear();
  }
}

/** The entries from byte `offset` on, or the latest if there are very many, and the offset to go on from. */
export async function readTranscript(
  folder: TeamFolder,
  member: string,
  offset = 0,
): Promise<{ entries: TranscriptEntry[]; offset: number }> {
  const file = await open(transcriptFile(folder, member)).catch(() => undefined);
  if (!file) return { entries: [], offset };
  try {
    const { size } = await file.stat();
    const start = Math.max(offset, size - BYTES_READ);
    const { buffer } = await file.read(Buffer.alloc(Math.max(0, size - start)), { position: start });
    const whole = buffer.lastIndexOf("\n") + 1;
    const entries = buffer
      .toString("utf8", 0, whole)
      .split("\n")
      .flatMap((line): TranscriptEntry[] => {
        // The first line may be cut by the limit, and any line by a crash.
        try {
          return [JSON.parse(line)];
        } catch {
          return [];
        }
      });
    return { entries, offset: start + whole };
  } finally {
    await file.close();
  }
}
