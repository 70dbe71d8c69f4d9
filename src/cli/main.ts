import { Refusal } from "../core/refusal.ts";
import { EXIT } from "./exit.ts";
import { printable } from "./printable.ts";

// Node 22 calls its SQLite experimental, which is nothing that a user can act on.
process.removeAllListeners("warning");
// A closed pipe, as after `| head`, must not take a running team down.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

const [command, ...rest] = process.argv.slice(2);
try {
  // Members call `tool` at every step, so it does without the argument parser.
  const isMemberCall = command === "tool" && process.env.ROPETEAM_TOKEN && !rest[0]?.startsWith("-");
  process.exitCode = isMemberCall
    ? await (await import("./commands/tool.ts")).tool(rest[0], rest[1], {})
    : await (await import("./program.ts")).runProgram(process.argv);
} catch (error) {
  const refused = error instanceof Refusal;
  const { message, stack } = error as Error;
  process.stderr.write(`Error: ${printable((!refused && process.env.ROPETEAM_DEBUG && stack) || message)}\n`);
  process.exitCode = refused ? EXIT.badInput : EXIT.failed;
}
