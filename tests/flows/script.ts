// What the scripted members of these tests say and write.
import { report, specOf, writeFile } from "../support/team.ts";

export const gives = (result, more = {}) => report("DONE", { result, ...more });
export const approve = report("APPROVED");
export const object = (title, more = {}) =>
  report("NEEDS_REVISION", { findings: [{ severity: "Major", title, ...more }] });

/** A module and a test of it. */
export const moduleOf = (name, value = 1) => [
  writeFile(`src/${name}.js`, `module.exports = ${value};\n`),
  writeFile(`tests/${name}-${value}.test.js`, specOf(name, `it >= ${value}`, `${name} ${value}`)),
];

/** Writes the document that the brief names. */
export const document = ({ request }, text = "# Document\n") =>
  writeFile(/(?:as|in) (docs\/team-up\/\S+\.md)/.exec(request.messages[0].text)[1], text);

/** Plays each role by its own function. Any other reports DONE, which for a reviewer approves. */
export const byRole = (roles) => (cue) => {
  if (process.env.BRIEFS) console.log(`######## ${cue.member}\n${cue.news}`);
  return roles[cue.role]?.(cue);
};

export const rolesOf = (team) => team.cues.map(({ role }) => role);
export const taskOf = (view, id) => view.tasks.find((task) => task.id === id);
export const filesOf = (team) =>
  team.git("diff", "--name-only", "main", "ropeteam/scratch").split("\n").filter(Boolean);
export const noteOf = (team) => team.onBranch(filesOf(team).find((file) => file.includes("/status/")));
export const commitsTouching = (team, path) =>
  Number(team.git("rev-list", "--count", "main..ropeteam/scratch", "--", path));

/** Answers the open question, and goes on. */
export async function answer(team, text) {
  await team.operate("answer", { question: team.view().questions[0].id, text });
  return team.resume();
}
