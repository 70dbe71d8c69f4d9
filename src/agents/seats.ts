import { EventEmitter, once } from "node:events";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { shellQuote } from "../workspace/shell-quote.ts";
import { type Driver, promptFor, type Seat, type Turn, type TurnEnd } from "./driver.ts";
import { shellInstructions, toolEnvironment } from "./shell-tools.ts";

export interface OpenSeat {
  member: string;
  role: string;
  workspace: string;
  /** All that the member is told for this turn. */
  text: string;
}

/** The seats that a team leaves open, for a person or any program to take. */
export class Seats implements Driver {
  readonly #open = new Map<string, OpenSeat & { taken: boolean; end(): void }>();
  readonly #changes = new EventEmitter().setMaxListeners(0);

  async start(seat: Seat): ReturnType<Driver["start"]> {
    let turns = 0;
    return { turn: (turn) => this.#offer(seat, turn, turns++ === 0), close: async () => false };
  }

  /** Waits for the member's turn or, with no name, for any turn that nobody has taken. */
  async take(member: string | undefined, signal: AbortSignal): Promise<OpenSeat> {
    for (;;) {
      const seat =
        member === undefined ? this.#open.values().find(({ taken }) => !taken) : this.#open.get(member.toLowerCase());
      if (seat) return Object.assign(seat, { taken: true });
      await once(this.#changes, "opened", { signal });
    }
  }

  /** A turn that nobody has read is not ended: it is the next one. */
  endTurn(member: string): void {
    const seat = this.#open.get(member.toLowerCase());
    if (seat?.taken) seat.end();
  }

  async #offer(seat: Seat, turn: Turn, first: boolean): Promise<TurnEnd> {
    const { member, role, cwd } = seat;
    const tool = path.join(seat.stateDir, "tool");
    const env = Object.entries({ ...toolEnvironment(seat, turn), PATH: seat.env.PATH ?? "" });
    const exports = env.map(([name, value]) => `export ${name}=${shellQuote(value)}\n`).join("");
    await writeFile(tool, `#!/bin/sh\n${exports}exec ropeteam tool "$@"\n`, { mode: 0o700 });
    const text = [first && shellInstructions(seat, shellQuote(tool)), promptFor(turn, first)]
      .filter(Boolean)
      .join("\n\n");

    const { promise, resolve } = Promise.withResolvers<TurnEnd>();
    const end = (): void => {
      this.#open.delete(member.toLowerCase());
      turn.signal.removeEventListener("abort", end);
      resolve({ kind: turn.signal.aborted ? "interrupted" : "ended" });
    };
    // Whoever sits here works out of sight, which is no stall.
    turn.observe({ kind: "tool-started", id: "seat", tool: "Seat", detail: `ropeteam seat ${seat.team} ${member}` });
    this.#open.set(member.toLowerCase(), { member, role, workspace: cwd, text, taken: false, end });
    turn.signal.addEventListener("abort", end);
    if (turn.signal.aborted) end();
    this.#changes.emit("opened");
    return promise;
  }
}
