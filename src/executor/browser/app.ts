import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Seat } from "../../agents/driver.ts";

const START_SECONDS = 120;
const OUTPUT_KEPT = 4000;

export type Ground = Pick<Seat, "cwd" | "env" | "sandbox" | "confinement">;

export interface App {
  url: string;
  /** Waits until it listens. Gives the reason if it has ended, or takes too long. */
  problem(): Promise<string | undefined>;
  /** The end of what it has printed. */
  output(): string;
  stop(): Promise<unknown>;
}

/** Starts the project's app on the workspace's own port, confined like the member. */
export function startApp(command: string, { cwd, env, sandbox, confinement }: Ground): App {
  const { child, exited, stop } = sandbox.launch({
    command: "/bin/sh",
    args: ["-c", command],
    cwd,
    // Some development servers would open a window on the user's desktop.
    env: { ...env, BROWSER: "none" },
    confinement,
  });
  let output = "";
  let ending: string | undefined;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-OUTPUT_KEPT);
    });
  }
  exited.then(({ code, signal }) => {
    ending = `ended with ${signal ?? `exit code ${code}`}`;
  });
  const deadline = performance.now() + START_SECONDS * 1000;
  return {
    url: `http://localhost:${env.PORT}`,
    async problem() {
      while (ending || !(await listens(Number(env.PORT)))) {
        const late = performance.now() > deadline && `did not listen on $PORT within ${START_SECONDS} s`;
        if (ending || late) return `The app (${command}) ${ending ?? late}.`;
        await sleep(100);
      }
      return undefined;
    },
    output: () => output.trim(),
    stop: () => stop(1000),
  };
}

function listens(port: number): Promise<boolean> {
  const socket = connect(port, "localhost");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
