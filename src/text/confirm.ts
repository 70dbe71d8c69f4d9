import { createInterface } from "node:readline/promises";

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Whether the live view can be drawn: nothing is piped, and the terminal can move its cursor. */
export function hasScreen(): boolean {
  return hasTerminal() && Boolean(process.stdout.isTTY) && process.env.TERM !== "dumb";
}

/** Reads a line, and completes `choices` on Tab. Gives nothing for Ctrl+C or a closed input. */
export async function prompt(question: string, choices: string[] = []): Promise<string | undefined> {
  const completer = (line: string): [string[], string] => [choices.filter((each) => each.startsWith(line)), line];
  const terminal = createInterface({ input: process.stdin, output: process.stderr, completer });
  const closed = new Promise<undefined>((resolve) => terminal.once("close", () => resolve(undefined)));
  const answer = await Promise.race([terminal.question(question).catch(() => undefined), closed]);
  terminal.close();
  if (answer === undefined) process.stderr.write("\n");
  return answer?.trim();
}

/** Anything but a yes is a no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await prompt(`${question} [y/N] `)) ?? "");
}
