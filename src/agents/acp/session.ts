import { setTimeout as sleep } from "node:timers/promises";
import { tokenPrice } from "../catalogue.ts";
import { promptFor, type Seat, type Session, type Turn, type TurnEnd } from "../driver.ts";
import { finishingTime } from "../own-tools.ts";
import type { Connection } from "./connection.ts";
import { openConversation, saveConversation } from "./conversation.ts";
import { Exchange, type Shared } from "./exchange.ts";
import { Meter } from "./meter.ts";
import type { Profile, Setup } from "./profile.ts";

export async function openSession(agent: Connection, seat: Seat, profile: Profile, setup: Setup): Promise<Session> {
  const { conversation, model } = await openConversation(agent, seat, profile, setup);
  const meter = new Meter(profile.usage, conversation.usd);
  const price = profile.pricedAs ? await tokenPrice(profile.pricedAs, model ?? seat.player.model) : undefined;
  const shared: Shared = { seat, profile, agent, conversation, model, price, meter, owed: [], forgot: false, save };
  let closing = false;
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

  function opening(turn: Turn, news: string): string {
    const isNew = conversation.cwd === undefined;
    const instructions = isNew && !setup.configured.includes("instructions") ? seat.instructions : "";
    const moved = isNew || conversation.cwd === seat.cwd ? "" : `Your workspace has moved to ${seat.cwd}.`;
    return [instructions, moved, promptFor({ ...turn, news, rebrief: false }, !briefed)].filter(Boolean).join("\n\n");
  }

  async function play(turn: Turn): Promise<TurnEnd> {
    const interrupt = (): void => exchange?.cancel({ kind: "interrupted" });
    turn.signal.addEventListener("abort", interrupt);
    turn.mailbox.onArrival(() => void exchange?.steer());
    briefed &&= !turn.rebrief && !shared.forgot;
    shared.forgot = false;
    shared.owed.push(turn.news);
    try {
      while (shared.owed.length > 0) {
        if (turn.signal.aborted || closing) return { kind: "interrupted" };
        const news = shared.owed.splice(0).filter(Boolean).join("\n\n");
        exchange = new Exchange(shared, turn);
        agent.listener = exchange;
        const end = await exchange.run(opening(turn, news));
        if (end.kind === "ended") continue;
        if (profile.forgetsFailures && !exchange.kept) {
          shared.owed.unshift(news);
          briefed = false;
        }
        return end;
      }
      return { kind: "ended" };
    } finally {
      turn.signal.removeEventListener("abort", interrupt);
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
      closing = true;
      exchange?.finish();
      const patience = setTimeout(() => exchange?.cancel({ kind: "interrupted" }), finishingTime(graceMs));
      await Promise.race([running, sleep(graceMs, undefined, { ref: false })]);
      clearTimeout(patience);
      const unfinished = exchange !== undefined;
      return (await agent.stop(Math.max(0, deadline - Date.now()))) || unfinished;
    },
  };
}
