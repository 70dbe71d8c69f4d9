import { existsSync } from "node:fs";
import { DatabaseSync, type StatementSync } from "node:sqlite";
import type { Step } from "../core/events.ts";
import { replay } from "../core/evolve.ts";
import type { Plan } from "../core/plan.ts";
import { Refusal, refuse } from "../core/refusal.ts";
import { initialState, type Starts, type State } from "../core/state.ts";

const FORMAT = 1;
/** SQLite's codes for a file that is busy, read-only, unreadable, on a full disk or cannot be opened. */
const NOT_DAMAGE = [5, 8, 10, 13, 14];

/** What a team's history starts from. */
export interface Origin {
  plan: Plan;
  starts: Starts;
  at: number;
}

/** A team's history. Only the holder of the team's lock appends; anyone may read meanwhile. */
export class Journal {
  readonly #file: string;
  readonly #db: DatabaseSync;
  #insert?: StatementSync;
  #read = 0;

  private constructor(file: string) {
    this.#file = file;
    this.#db = new DatabaseSync(file, { timeout: 5000 });
  }

  static create(file: string, origin: Origin, first: Step): void {
    const journal = new Journal(file);
    try {
      journal.#using(() => {
        journal.#db.exec(`
          BEGIN;
          PRAGMA user_version = ${FORMAT};
          CREATE TABLE origin (json TEXT NOT NULL);
          CREATE TABLE steps (id INTEGER PRIMARY KEY, json TEXT NOT NULL);`);
        journal.#db.prepare("INSERT INTO origin VALUES (?)").run(JSON.stringify(origin));
        journal.#db.prepare("INSERT INTO steps (json) VALUES (?)").run(JSON.stringify(first));
        // Only now, so that the file is whole without its log, and can be renamed.
        journal.#db.exec("COMMIT; PRAGMA journal_mode = WAL");
      });
    } finally {
      journal.close();
    }
  }

  static open(file: string): Journal {
    if (!existsSync(file)) throw damaged(file, new Error("it is missing"));
    const journal = new Journal(file);
    try {
      const format = journal.#using(() => Number(journal.#db.prepare("PRAGMA user_version").get()?.user_version));
      if (format > FORMAT) {
        refuse(
          `${file} has format ${format}, and this Ropeteam reads up to ${FORMAT}. Upgrade Ropeteam to open the team.`,
        );
      }
      return journal;
    } catch (error) {
      journal.close();
      throw error;
    }
  }

  /** Replays the whole history. `each` sees every step once it has been folded in. */
  load(each?: (step: Step, state: State) => void): State {
    const state = this.#using(() => {
      const { plan, starts, at }: Origin = JSON.parse(String(this.#db.prepare("SELECT json FROM origin").get()?.json));
      return initialState(plan, starts, at);
    });
    this.#read = 0;
    this.catchUp(state, each);
    return state;
  }

  /** Folds in what another process has appended since the last read. True if there was anything. */
  catchUp(state: State, each?: (step: Step, state: State) => void): boolean {
    const before = this.#read;
    this.#using(() => {
      for (const row of this.#db.prepare("SELECT id, json FROM steps WHERE id > ? ORDER BY id").iterate(before)) {
        const step: Step = JSON.parse(String(row.json));
        replay(state, step);
        this.#read = Number(row.id);
        each?.(step, state);
      }
    });
    return this.#read > before;
  }

  /** All of the steps are on disk when it returns, or none is. */
  append(steps: Step[]): void {
    this.#using(() => {
      if (!this.#insert) this.#db.exec("PRAGMA synchronous = FULL");
      this.#insert ??= this.#db.prepare("INSERT INTO steps (json) VALUES (?)");
      this.#db.exec("BEGIN");
      for (const step of steps) this.#insert.run(JSON.stringify(step));
      this.#db.exec("COMMIT");
    });
  }

  close(): void {
    this.#db.close();
  }

  #using<Result>(use: () => Result): Result {
    try {
      return use();
    } catch (error) {
      const { errcode = 0, message } = error as Error & { errcode?: number };
      if (!NOT_DAMAGE.includes(errcode & 0xff)) throw damaged(this.#file, error as Error);
      const advice = "If the disk is full, free some space (`ropeteam gc` helps) and go on. No work is lost.";
      throw new Error(`The journal ${this.#file} cannot be used (${message}). ${advice}`, { cause: error });
    }
  }
}

function damaged(file: string, cause: Error): Refusal {
  return new Refusal(
    `The journal ${file} is damaged (${cause.message}), so the team cannot go on. Landed work is on the team branch. ` +
      "`ropeteam saved` shows the rest, which is kept until you run `ropeteam delete`.",
    { cause },
  );
}
