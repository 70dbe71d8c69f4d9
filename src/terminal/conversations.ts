import { type FSWatcher, mkdirSync, watch } from "node:fs";
import path from "node:path";
import type { TeamFolder } from "../team/folders.ts";
import { readTranscript, type TranscriptEntry, transcriptFile } from "../team/transcripts.ts";

/** An entry is never changed once it is given out, so its drawing can be kept. */
export type Said = Readonly<TranscriptEntry>;

const ENTRIES_KEPT = 400;
const TEXT_KEPT = 16 * 1024;

/** Gives `onEntries` all of a member's transcript, and then what is added. Returns the way to look for more. */
export function tailTranscript(
  folder: TeamFolder,
  member: string,
  onEntries: (entries: TranscriptEntry[]) => void,
): () => Promise<void> {
  let offset = 0;
  let reading = Promise.resolve();
  return () => {
    reading = reading.then(async () => {
      const read = await readTranscript(folder, member, offset);
      offset = read.offset;
      if (read.entries.length > 0) onEntries(read.entries);
    });
    return reading;
  };
}

/** `onWrite` gets the path of the transcript that grew. */
export function watchTranscripts(folder: TeamFolder, onWrite: (file: string) => void): FSWatcher {
  const dir = path.dirname(transcriptFile(folder, "any"));
  mkdirSync(dir, { recursive: true });
  return watch(dir, (_, file) => file && onWrite(path.join(dir, file)));
}

/** The latest part of each conversation. One is read only once it has been asked for. */
export class Conversations {
  readonly #folder: TeamFolder;
  readonly #onChange: () => void;
  readonly #watcher: FSWatcher;
  readonly #byFile = new Map<string, { said: Said[]; read: () => Promise<void> }>();
  #closed = false;

  constructor(folder: TeamFolder, onChange: () => void) {
    this.#folder = folder;
    this.#onChange = onChange;
    this.#watcher = watchTranscripts(folder, (file) => this.#byFile.get(file)?.read());
  }

  of(member: string): Said[] {
    const file = transcriptFile(this.#folder, member);
    const known = this.#byFile.get(file);
    if (known) return known.said;
    const said: Said[] = [];
    const read = tailTranscript(this.#folder, member, (entries) => {
      for (const entry of entries) append(said, entry);
      said.splice(0, said.length - ENTRIES_KEPT);
      if (!this.#closed) this.#onChange();
    });
    this.#byFile.set(file, { said, read });
    void read();
    return said;
  }

  close(): void {
    this.#closed = true;
    this.#watcher.close();
  }
}

/** Text is streamed, and so arrives in pieces. */
function append(said: Said[], entry: TranscriptEntry): void {
  const last = said.at(-1);
  if (entry.kind === "text" && last?.kind === "text" && last.text.length < TEXT_KEPT)
    said[said.length - 1] = { ...last, text: last.text + entry.text };
  else said.push(entry);
}
