import { runWorker } from "../../cluster/worker.ts";
import { here } from "../../text/output.ts";
import { printable } from "../../text/printable.ts";
import { EXIT } from "../exit.ts";

interface WorkerFlags {
  temporal: string;
  name?: string;
  slots?: number;
  agent?: string[];
  copyFrom?: string;
}

export async function worker({ agent: agents, ...flags }: WorkerFlags): Promise<void> {
  let last = "";
  // A team that cannot be served asks again every few seconds.
  const log = (line: string): void => {
    if (line !== last) process.stderr.write(`${printable(line)}\n`);
    last = line;
  };
  const [drain, stop] = [new AbortController(), new AbortController()];
  const onSignal = (): void => {
    // The sandbox ends with this process, and the teams go on from their last snapshots.
    if (stop.signal.aborted) process.exit(EXIT.interrupted);
    log(drain.signal.aborted ? "Stopping the running jobs." : "Finishing the running jobs. Signal again to stop them.");
    (drain.signal.aborted ? stop : drain).abort();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, onSignal);
  await runWorker({ ...flags, ...here(), agents, drain: drain.signal, stop: stop.signal, log });
}
