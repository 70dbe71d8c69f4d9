// node tests/simulation/run.ts [seeds = 1000] [first seed = 1]. With one seed, it prints that run's events.
import { simulate } from "./simulate.ts";

const [count = 1000, first = 1] = process.argv.slice(2).map(Number);
const endings = {};
let steps = 0;
for (let seed = first; seed < first + count; seed++) {
  const { status, journal } = await simulate(seed, count === 1 ? console.log : undefined).catch((error) => {
    console.error(`Seed ${seed} fails: ${error.stack}\nReplay it with: node tests/simulation/run.ts 1 ${seed}`);
    process.exit(1);
  });
  endings[status] = (endings[status] ?? 0) + 1;
  steps += journal.length;
}
console.log(`${count} seeds and ${steps} steps held. Endings: ${JSON.stringify(endings)}`);
