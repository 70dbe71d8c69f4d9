import { stripVTControlCharacters } from "node:util";

/** Long enough for a JUnit report on one line. What follows counts as a new line. */
const LONGEST_LINE = 1024 * 1024;

/** What a terminal would act on is removed. A carriage return, as in a progress bar, starts a new line. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Hands each line of a stream, as plain text, to every reader. */
export function splitLines(readers: ((line: string) => void)[]): { write(text: string): void; end(): void } {
  let rest = "";
  const emit = (text: string): void => {
    for (const line of plainText(text).split("\n")) for (const read of readers) read(line);
  };
  return {
    write(text) {
      const last = text.lastIndexOf("\n");
      if (last >= 0) emit((rest + text.slice(0, last)).replace(/\r$/, ""));
      rest = last >= 0 ? text.slice(last + 1) : rest + text;
      if (rest.length < LONGEST_LINE) return;
      emit(rest);
      rest = "";
    },
    end: () => emit(rest),
  };
}
