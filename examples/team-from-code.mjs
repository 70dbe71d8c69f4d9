// Runs a team on the repository that you are in, with your usual agent. It spends money or quota.
//   node team-from-code.mjs "Add password reset" [preset]
import { createInterface } from "node:readline/promises";
import { stripVTControlCharacters as plain } from "node:util";
import { openProject } from "ropeteam";

const [goal, preset] = process.argv.slice(2);
const proposal = await openProject().propose({ goal, preset, budget: 5 });
console.log(`Tasks: ${proposal.view.tasks.map(({ id }) => id).join(", ")}`);

const team = await proposal.start();
let view = await team.wait();
while (view.questions.length > 0) {
  const [{ id, text }] = view.questions;
  const terminal = createInterface(process.stdin, process.stdout);
  const answer = await terminal.question(`${plain(text)}\n> `);
  terminal.close();
  await team.call("answer", { question: id, text: answer });
  view = await team.wait();
}

console.log(plain(team.receipt()));
process.exitCode = view.status === "complete" ? 0 : 1;
