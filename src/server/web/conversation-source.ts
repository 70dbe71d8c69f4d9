import { mkdirSync, watch } from "node:fs";
import path from "node:path";
import type { TeamFolder } from "../../team/folders.ts";
import { readTranscript, type TranscriptEntry, transcriptFile } from "../../team/transcripts.ts";
import type { Source } from "./live.ts";

export function conversationSource(folder: TeamFolder, member: string, wake: () => void): Source<TranscriptEntry[]> {
  const { dir, base } = path.parse(transcriptFile(folder, member));
  // A team that has not run yet has no such folder to watch.
  mkdirSync(dir, { recursive: true });
  const watcher = watch(dir, (_, file) => file === base && wake());
  let offset = 0;
  return {
    async next() {
      const read = await readTranscript(folder, member, offset);
      offset = read.offset;
      return read.entries;
    },
    close: () => watcher.close(),
  };
}
