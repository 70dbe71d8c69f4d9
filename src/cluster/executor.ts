import { setMaxListeners } from "node:events";
import path from "node:path";
import type { Conductor } from "../conductor/conductor.ts";
import type { Desk } from "../conductor/desk.ts";
import { findMember, getMember, playerOf } from "../core/lookup.ts";
import type { Env } from "../env.ts";
import type { Executor } from "../executor/executor.ts";
import type { Machine } from "../executor/machine.ts";
import { gatewaySettings, openGateway } from "./connection.ts";
import { carry } from "./depot.ts";
import { Dispatcher } from "./dispatcher.ts";
import { type Office, openDesk } from "./front-desk.ts";
import { Homes } from "./homes.ts";
import { ClusterKey } from "./key.ts";
import { recruit } from "./recruiter.ts";
import type { Posting } from "./remote.ts";
import { Roster } from "./roster.ts";
import { Temporal } from "./temporal.ts";

/** Refuses settings with which no team could run, before one is made. */
export async function checkCluster(address: string, env: Env): Promise<void> {
  gatewaySettings(env, new ClusterKey(env));
  await Temporal.check(address, env);
}

/** Runs work on workers. Open seats stay with `local`, as whoever takes one does so at the conductor's machine. */
export async function clusterExecutor(
  address: string,
  { conductor, desk, machine, local }: { conductor: Conductor; desk: Desk; machine: Machine; local: Executor },
): Promise<Executor> {
  const { state } = conductor;
  const { team, userEnv: env } = machine;
  const key = new ClusterKey(env);
  const office: Office = {
    state,
    desk,
    machine,
    homes: await Homes.open(path.join(machine.dir, "homes")),
    moved: new Set(),
  };
  const temporal = await Temporal.open(address, env);
  const gateway = await openGateway(env, key, (transfer, body) =>
    carry(machine.site(transfer.repo).store, transfer, body),
  );
  const roster = new Roster(address, (news) => {
    if (state.rest === undefined) conductor.post({ type: "noteCluster", ...news });
  });
  const dispatcher = new Dispatcher(office, roster);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const welcome = (posting: Posting): void => openDesk(office, posting);
  const recruiting = recruit({ team, temporal, key, gateway, roster, welcome }, closing.signal);
  const runnerOf = (member: string): Pick<Executor, "run" | "expect" | "rest"> =>
    playerOf(state, getMember(state, member)).agent === "seat" ? local : dispatcher;
  return {
    run: (job, signal) => (job.kind === "check" ? dispatcher : runnerOf(job.member)).run(job, signal),
    expect(member, placement) {
      if (findMember(state, member)) runnerOf(member).expect(member, placement);
      else dispatcher.warm(placement.repo, placement.head, 1);
    },
    rest: (member, gone) => findMember(state, member) && runnerOf(member).rest(member, gone),
    warm: (repo, commit, count) => dispatcher.warm(repo, commit, count),
    async close() {
      const remote = roster.all.map(({ link }) => link.ask("close", state.rest === "complete").catch(() => []));
      const forced = await Promise.all([local.close(), ...remote]);
      closing.abort();
      gateway.close();
      await recruiting;
      await temporal.close();
      return forced.flat();
    },
  };
}
