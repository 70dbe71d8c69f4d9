// Finds workers through Temporal, and asks each to take a shift for the team.
import { setTimeout as sleep } from "node:timers/promises";
import type { Gateway } from "./connection.ts";
import { type ClusterKey, newId } from "./key.ts";
import { HEARTBEAT_MS, queueOf, type ToConductor } from "./protocol.ts";
import { type Posting, Remote } from "./remote.ts";
import type { Roster } from "./roster.ts";
import type { Temporal } from "./temporal.ts";

/** Before a worker that could not join is asked again. */
const PAUSE_MS = 5000;

export interface Recruiting {
  team: string;
  temporal: Temporal;
  key: ClusterKey;
  gateway: Gateway;
  roster: Roster;
  /** Gives a worker that has connected the calls that it may make. */
  welcome(posting: Posting): void;
}

/** Runs until the signal is aborted, which ends every shift. */
export async function recruit(recruiting: Recruiting, signal: AbortSignal): Promise<void> {
  const { temporal, key, roster } = recruiting;
  const shifts = new Map<string, Promise<unknown>>();
  const reviews = setInterval(() => roster.review(), HEARTBEAT_MS);
  while (!signal.aborted) {
    try {
      const workers = await temporal.pollers(key.roll, signal);
      for (const id of roster.problems.keys()) if (!workers.includes(id)) roster.problems.delete(id);
      for (const id of workers.filter((id) => /^[0-9a-f]{16}$/.test(id) && !shifts.has(id) && !signal.aborted)) {
        const shift = offerShift(recruiting, id, signal).finally(() => shifts.delete(id));
        shifts.set(id, shift);
      }
    } catch (error) {
      const { details, message } = error as Error & { details?: string };
      if (!roster.problems.has(""))
        roster.problems.set("", `Waiting for Temporal at ${temporal.address}: ${details ?? message}`);
    }
    await sleep(HEARTBEAT_MS, undefined, { signal }).catch(() => {});
  }
  clearInterval(reviews);
  await Promise.all(shifts.values());
}

/** The shift is an activity, so Temporal's heartbeats watch over it. It ends with that activity or with its link. */
async function offerShift(recruiting: Recruiting, worker: string, closing: AbortSignal): Promise<void> {
  const { team, temporal, key, gateway, roster } = recruiting;
  const shift = newId();
  const over = new AbortController();
  const drop = (): void => over.abort();
  closing.addEventListener("abort", drop, { signal: over.signal });
  let problem: string | undefined;
  gateway.admit(shift, over.signal, ({ link, close }) => {
    if (over.signal.aborted) return close();
    over.signal.addEventListener("abort", close);
    link.closed.addEventListener("abort", drop);
    const posting = { team, worker, shift, temporal, key, link, drop };
    recruiting.welcome(posting);
    link.serve({
      join(profile) {
        const taken = roster.all.some((other) => other.profile.name === profile.name);
        const name = taken ? `${profile.name}-${worker.slice(0, 4)}` : profile.name;
        const remote: Remote = new Remote(posting, { ...profile, name }, () => roster.update(remote));
        roster.update(remote);
      },
      decline(reason) {
        problem = reason;
      },
    } satisfies Partial<ToConductor>);
  });

  const id = `${team}/shift/${shift}`;
  const ticket = key.sign({ worker, shift, ...gateway.address });
  const options = { id, taskQueue: queueOf(worker, "other"), scheduleToStartTimeout: "30 s" } as const;
  const result = await temporal.execute("shift", ticket, options, over.signal).catch(() => undefined);
  drop();
  if (result === undefined) await temporal.cancel("shift", id);
  if (result === "unreachable") {
    const { host, port } = gateway.address;
    problem = `A worker cannot reach this machine at ${host}, port ${port}. Set ROPETEAM_CLUSTER_LISTEN to an address that it can reach, then stop and resume the team.`;
  }
  if (problem === undefined) return void roster.problems.delete(worker);
  roster.problems.set(worker, problem);
  await sleep(PAUSE_MS, undefined, { signal: closing }).catch(() => {});
}
