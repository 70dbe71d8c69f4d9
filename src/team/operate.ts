import { setTimeout as sleep } from "node:timers/promises";
import type { OpenSeat } from "../agents/seats.ts";
import type { OperationName } from "../conductor/operations.ts";
import { refuse } from "../core/refusal.ts";
import { post } from "../server/client.ts";
import { readAddress } from "./address.ts";
import type { TeamFolder } from "./folders.ts";
import { isLocked, lockTeam } from "./lock.ts";

/** Long enough for a conductor to start, or to shut its members down. */
const PATIENCE_MS = 90_000;

/** Asks the team's conductor. Gives nothing if no process conducts the team. */
export async function askConductor(folder: TeamFolder, route: string, body: unknown): Promise<string | undefined> {
  for (const until = performance.now() + PATIENCE_MS; isLocked(folder); await sleep(25)) {
    if (performance.now() > until)
      refuse("The process that holds this team does not answer. Try again, or end that process.");
    const address = await readAddress(folder);
    const result = await (address && post(address, route, body))?.catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ECONNREFUSED") throw error;
    });
    if (result) return result.refused ? refuse(result.text) : result.text;
  }
  return undefined;
}

/** Carries out an operation as the user, or as the member in `seat`, whether or not the team is running. */
export async function operate(
  folder: TeamFolder,
  tool: OperationName | (string & {}),
  input: unknown,
  seat?: string,
): Promise<string> {
  for (;;) {
    const answer = await askConductor(folder, "/call", { tool, input, seat });
    if (answer !== undefined) return answer;
    const unlock = lockTeam(folder);
    if (unlock) return operateAtRest(folder, tool, input, seat).finally(unlock);
  }
}

/** The same rules decide. The jobs that follow wait in the journal for the next conductor. */
async function operateAtRest(folder: TeamFolder, tool: string, input: unknown, seat?: string): Promise<string> {
  const [{ Journal }, { Conductor }, { realClock }, { outsider, perform }] = await Promise.all([
    import("../conductor/journal.ts"),
    import("../conductor/conductor.ts"),
    import("../conductor/clock.ts"),
    import("../conductor/perform.ts"),
  ]);
  const journal = Journal.open(folder.journal);
  try {
    const conductor = new Conductor(journal.load(), (steps) => journal.append(steps), realClock);
    if (conductor.state.rest === undefined) await conductor.recordDeath();
    return await perform(conductor, outsider(conductor.state, seat), tool, input);
  } finally {
    journal.close();
  }
}

/** Waits for the turn of a member that `seat` plays. Nothing if no more turns will come. */
export async function takeSeat(folder: TeamFolder, member?: string): Promise<OpenSeat | undefined> {
  // The conductor hangs up on those who still wait when the team ends.
  const reply = await askConductor(folder, "/seat", { member }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ECONNRESET") throw error;
  });
  return reply ? JSON.parse(reply) : undefined;
}

/** Ends the turn that was taken, without a report. */
export async function leaveSeat(folder: TeamFolder, member: string): Promise<void> {
  await askConductor(folder, "/leave-seat", { member });
}

/** Resolves once every member has stopped. False if the team was not running. */
export async function stopTeam(folder: TeamFolder): Promise<boolean> {
  if ((await askConductor(folder, "/stop", {})) === undefined) return false;
  while (isLocked(folder)) await sleep(25);
  return true;
}
