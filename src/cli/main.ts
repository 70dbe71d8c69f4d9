import { Refusal } from "../core/refusal.ts";
import { printable } from "../text/printable.ts";
import { EXIT } from "./exit.ts";

// Node 22 calls its SQLite experimental, which is nothing that a user can act on.
process.removeAllListeners("warning");
// A closed pipe, as after `| head`, must not take a running team down.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

async function main([command, ...rest]: string[]): Promise<number> {
  // Members call `tool` at every step, so it does without the argument parser.
  if (command === "tool" && process.env.ROPETEAM_TOKEN && !rest[0]?.startsWith("-")) {
    return (await import("./commands/tool.ts")).tool(rest[0], rest[1], {});
  }
  return (await import("./program.ts")).runProgram(process.argv);
}

async function explain(error: Error): Promise<number> {
  const refused = error instanceof Refusal;
  process.stderr.write(
    `Error: ${printable((!refused && process.env.ROPETEAM_DEBUG && error.stack) || error.message)}\n`,
  );
  if ((await import("../workspace/disk.ts")).saysDiskIsFull(error.message))
    process.stderr.write("The disk is full. Free some space (`ropeteam gc` helps) and go on. No work is lost.\n");
  return refused ? EXIT.badInput : EXIT.failed;
}

// If the event loop runs dry before the command ends, that is no success.
process.exitCode = EXIT.failed;
main(process.argv.slice(2))
  .catch(explain)
  .then((code) => {
    process.exitCode = code;
  });
