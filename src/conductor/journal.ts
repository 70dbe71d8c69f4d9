import { DatabaseSync, type StatementSync } from "node:sqlite";
import type { Step } from "../core/events.ts";
import { replay } from "../core/evolve.ts";
import type { Plan } from "../core/plan.ts";
import { Refusal, refuse } from "../core/refusal.ts";
import { initialState, type Starts, type State } from "../core/state.ts";

const FORMAT = 1;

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
    journal.#db.exec(`
      PRAGMA journal_mode = WAL;
      BEGIN;
      PRAGMA user_version = ${FORMAT};
      CREATE TABLE origin (json TEXT NOT NULL);
      CREATE TABLE steps (id INTEGER PRIMARY KEY, json TEXT NOT NULL);`);
    journal.#db.prepare("INSERT INTO origin VALUES (?)").run(JSON.stringify(origin));
    journal.#db.prepare("INSERT INTO steps (json) VALUES (?)").run(JSON.stringify(first));
    journal.#db.exec("COMMIT");
    journal.close();
  }

  static open(file: string): Journal {
    const journal = new Journal(file);
    try {
      const format = journal.#reading(() => Number(journal.#db.prepare("PRAGMA user_version").get()?.user_version));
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
    const state = this.#reading(() => {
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
    this.#reading(() => {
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
    if (!this.#insert) this.#db.exec("PRAGMA synchronous = FULL");
    this.#insert ??= this.#db.prepare("INSERT INTO steps (json) VALUES (?)");
    this.#db.exec("BEGIN");
    for (const step of steps) this.#insert.run(JSON.stringify(step));
    this.#db.exec("COMMIT");
  }

  close(): void {
    this.#db.close();
  }

  #reading<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      throw new Refusal(
        `The journal ${this.#file} is damaged (${(error as Error).message}). Landed work is on the team branch, ` +
          "and all other work is kept beside the journal until you run `ropeteam delete`.",
        { cause: error },
      );
    }
  }
}
