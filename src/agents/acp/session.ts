import { setTimeout as sleep } from "node:timers/promises";
import { promptFor, type Seat, type Session, type Turn, type TurnEnd } from "../driver.ts";
import type { Connection } from "./connection.ts";
import { openConversation, saveConversation } from "./conversation.ts";
import { Exchange, type Shared } from "./exchange.ts";
import type { Profile, Setup } from "./profile.ts";

export async function openSession(agent: Connection, seat: Seat, profile: Profile, setup: Setup): Promise<Session> {
  const { conversation, model } = await openConversation(agent, seat, profile, setup);
  const shared: Shared = { seat, profile, agent, conversation, model, owed: [], forgot: false, context: 0, save };
  const closing = new AbortController();
  let exchange: Exchange | undefined;
  let running: Promise<unknown> = Promise.resolve();
  /** The model has answered since the assignment was last sent, so it is sure to have it. */
  let briefed = conversation.cwd !== undefined;
  await setup.watch?.((sign) => exchange?.sign(sign), agent.closed);

  function save(usd = conversation.usd): void {
    briefed = true;
    if (conversation.cwd === seat.cwd && conversation.usd === usd) return;
    saveConversation(seat, Object.assign(conversation, { cwd: seat.cwd, usd }));
  }

  function opening(turn: Turn): string {
    const isNew = conversation.cwd === undefined;
    const instructions = isNew && !setup.configured.includes("instructions") ? seat.instructions : "";
    const moved = isNew || conversation.cwd === seat.cwd ? "" : `Your workspace has moved to ${seat.cwd}.`;
    briefed &&= !turn.rebrief && !shared.forgot;
    shared.forgot = false;
    const news = [moved, ...shared.owed.splice(0), turn.news].filter(Boolean).join("\n\n");
    return [instructions, promptFor({ ...turn, news }, !briefed)].filter(Boolean).join("\n\n");
  }

  async function play(turn: Turn): Promise<TurnEnd> {
    const signal = AbortSignal.any([turn.signal, closing.signal]);
    const interrupt = (): void => exchange?.cancel({ kind: "interrupted" });
    signal.addEventListener("abort", interrupt);
    turn.mailbox.onArrival(() => void exchange?.steer());
    try {
      for (let text = opening(turn); text; text = shared.owed.splice(0).join("\n\n")) {
        if (signal.aborted) {
          shared.owed.push(text);
          return { kind: "interrupted" };
        }
        exchange = new Exchange(shared, turn);
        agent.listener = exchange;
        const end = await exchange.run(text);
        if (end.kind !== "ended") return end;
      }
      return { kind: "ended" };
    } finally {
      signal.removeEventListener("abort", interrupt);
      exchange = undefined;
      agent.listener = undefined;
    }
  }

  return {
    turn(turn) {
      const ended = play(turn);
      running = ended.catch(() => {});
      return ended;
    },
    async close(graceMs) {
      const deadline = Date.now() + graceMs;
      closing.abort();
      await Promise.race([running, sleep(graceMs, undefined, { ref: false })]);
      return agent.stop(Math.max(0, deadline - Date.now()));
    },
  };
}
