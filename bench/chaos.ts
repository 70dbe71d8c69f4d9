// node bench/chaos.ts [kills] [first seed], after a build. The members are a script; all else is real.
import { chaosTeam } from "../tests/recovery/chaos.ts";

const [wanted = 500, firstSeed = 1] = process.argv.slice(2).map(Number);
const KILLS_PER_TEAM = 25;
const TEAMS_AT_ONCE = 3;

const began = performance.now();
const { tree } = await chaosTeam();
// Kills then spread over a team's whole life, however fast the machine is.
const gapMs = Math.round((performance.now() - began) / 8);
const totals: Record<string, number> = { teams: 0, kills: 0, "teams that broke a guarantee": 0 };
const add = (what: string, times: number): void => {
  totals[what] = (totals[what] ?? 0) + times;
};

let seed = firstSeed;
let unclaimed = wanted;
async function runTeams(): Promise<void> {
  while (unclaimed > 0) {
    const trial = { seed: seed++, kills: Math.min(KILLS_PER_TEAM, unclaimed), gapMs };
    unclaimed -= trial.kills;
    add("teams", 1);
    try {
      const ended = await chaosTeam(trial);
      unclaimed += trial.kills - ended.killed;
      add("kills", ended.killed);
      for (const [what, times] of Object.entries<number>(ended.counts)) add(what, times);
      if (ended.tree !== tree) throw new Error(`Seed ${trial.seed} ended with the tree ${ended.tree}, not ${tree}.`);
      console.error(`Seed ${trial.seed}: the same tree after ${ended.killed} kills.`);
    } catch (error) {
      add("teams that broke a guarantee", 1);
      console.error((error as Error).message);
      process.exitCode = 1;
    }
  }
}
await Promise.all(Array.from({ length: TEAMS_AT_ONCE }, runTeams));
console.table({ ...totals, seconds: Math.round((performance.now() - began) / 1000) });
