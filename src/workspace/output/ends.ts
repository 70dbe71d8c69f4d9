import { MAXIMUM } from "../../core/plan.ts";
import { plainText } from "./lines.ts";

const GAP = "\n[… output left out …]\n";
/** Runners sum up last, so the end gets two thirds. */
const HEAD_BYTES = Math.floor(MAXIMUM.outputBytes / 3);
const TAIL_BYTES = MAXIMUM.outputBytes - HEAD_BYTES - Buffer.byteLength(GAP);
/** More than is shown, as escapes are removed only at the end. */
const KEPT = MAXIMUM.outputBytes * 4;

/** Keeps the start and the end of a stream, and gives them as plain text within the limit. */
export function keepEnds(): { write(text: string): void; text(): string } {
  let head = "";
  let tail = "";
  let length = 0;
  return {
    write(text) {
      const room = KEPT - head.length;
      length += text.length;
      head += text.slice(0, room);
      tail = (tail + text.slice(room)).slice(-KEPT);
    },
    text() {
      const bytes = Buffer.from(plainText(head + (length > 2 * KEPT ? GAP : "") + tail));
      if (bytes.length <= MAXIMUM.outputBytes) return bytes.toString();
      // A cut can fall inside a character.
      const start = bytes.toString("utf8", 0, HEAD_BYTES).replace(/\uFFFD$/, "");
      return start + GAP + bytes.toString("utf8", bytes.length - TAIL_BYTES).replace(/^\uFFFD+/, "");
    },
  };
}
