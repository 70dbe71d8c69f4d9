import { stripVTControlCharacters } from "node:util";
import type { Running } from "../workspace/sandbox.ts";
import type { Driver, Seat, Turn, TurnEnd } from "./driver.ts";
import { shellInstructions, toolEnvironment } from "./shell-tools.ts";

const ERROR_KEPT = 2000;
const FINISHING_MS = 3000;
const NEVER_MS = 2 ** 31 - 1;

/** Any command as an agent. It runs once per turn and remembers nothing, so it gets the whole brief each time. */
export function execDriver(command: string): Driver {
  return {
    async start(seat) {
      let running: Running | undefined;
      return {
        turn(turn) {
          const env = { ...modelKeys(seat), ...seat.env, ...toolEnvironment(seat, turn) };
          const { cwd, confinement } = seat;
          running = seat.sandbox.launch({ command: "sh", args: ["-c", command], cwd, env, confinement });
          return play(running, seat, turn);
        },
        close: async (graceMs) => (await running?.stop(graceMs)) ?? false,
      };
    },
  };
}

/** The command is the user's own agent, and may need a provider's key. Temporal's is the runtime's alone. */
function modelKeys({ userEnv }: Seat): Record<string, string> {
  return Object.fromEntries(
    Object.entries(userEnv).flatMap(([name, value]) =>
      /(?<!^TEMPORAL)_API_KEY$/.test(name) && value ? [[name, value]] : [],
    ),
  );
}

async function play(running: Running, seat: Seat, turn: Turn): Promise<TurnEnd> {
  const { child, exited } = running;
  const { graceMs = 0 } = seat;
  let tail = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      tail = (tail + text).slice(-ERROR_KEPT);
      turn.observe({ kind: "text", text });
    });
  }
  // A command need not read its input.
  child.stdin.on("error", () => {});
  child.stdin.end([shellInstructions(seat, "ropeteam tool"), turn.brief, turn.news].filter(Boolean).join("\n\n"));
  // A write under way gets a moment. The signal then only asks: if the command runs on, closing the session forces it.
  let asking: NodeJS.Timeout | undefined;
  const interrupt = (): void => {
    asking = setTimeout(() => running.stop(NEVER_MS), Math.min(FINISHING_MS, graceMs / 2));
  };
  if (turn.signal.aborted) interrupt();
  turn.signal.addEventListener("abort", interrupt);
  const { code, signal } = await exited;
  clearTimeout(asking);
  turn.signal.removeEventListener("abort", interrupt);
  if (turn.signal.aborted) return { kind: "interrupted" };
  if (code === 0) return { kind: "ended" };
  return {
    kind: "crashed",
    error: `The command ended with ${signal ?? `exit code ${code}`}.\n${stripVTControlCharacters(tail)}`.trim(),
  };
}
