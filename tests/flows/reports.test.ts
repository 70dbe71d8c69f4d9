import { expect, test } from "vitest";
import { report, scratchTeam, shell } from "../support/team.ts";
import { byRole } from "./script.ts";

const finding = (severity) => ({ severity, title: "The key is in the source", file: "src/draft.js", line: 1 });
const readDiff = ({ news }) => shell(/`(git diff \w+ HEAD)`/.exec(news)[1]);

async function changedProject(roles) {
  const team = await scratchTeam({ play: byRole(roles) });
  team.git("switch", "-qc", "feature");
  team.commit({ "src/answer.js": "module.exports = 'committed';\n" });
  team.put({ "src/draft.js": "module.exports = 'uncommitted';\n" });
  return team;
}

test.for([
  ["Major", 1],
  ["Minor", 0],
])("ask reads from the merge-base through the working tree, and a %s finding exits %i", async ([severity, exit]) => {
  const team = await changedProject({
    skeptic: (cue) => [
      readDiff(cue),
      shell("rm src/draft.js"),
      report("DONE", { summary: "I tried it all.", findings: [finding(severity)] }),
    ],
  });
  const { code, stdout } = await team.cli("ask", "skeptic", "Is this safe?", ...team.flags);
  expect(code).toBe(exit);
  expect(stdout).toMatch(/I tried it all/);
  expect(stdout).toMatch(/The key is in the source/);
  expect(team.cues[0].news).toContain("`node --test` fails");
  const { stdout: conversation } = await team.cli("log", "scratch", "skeptic");
  expect(conversation).toMatch(/\+module.exports = 'committed'.*\+module.exports = 'uncommitted'/s);
  expect(team.git("branch", "--list", "ropeteam/*")).toBe("");
  expect(team.git("status", "--short")).toBe("?? src/draft.js");
});

test("the review preset merges its reviewers' findings, and creates no branch", async () => {
  const reviewer = () => [report("NEEDS_REVISION", { findings: [finding("Critical")] })];
  const team = await changedProject({ "security-auditor": reviewer, "code-reviewer": reviewer });
  const { code, json } = await team.cli("run", "--preset", "review", ...team.flags, "--json");
  expect([code, json.branch, json.findings.length, team.cues.length]).toEqual([1, null, 1, 3]);
  expect(team.git("branch", "--list", "ropeteam/*")).toBe("");
});
