import { expect, test } from "vitest";
import { readCompletionReport } from "../../src/formats/completion-report.ts";
import { readFile } from "../../src/testing/index.ts";
import { done, report, scratchTeam, shell, teamTool, writeFile } from "../support/team.ts";
import { filesOn, scopeIn, sentTo, statuses } from "./support.ts";

/** Each worker has one task, after that of the worker before it. */
function spawnRequest(topology, workers, { skills = "", design = "SHORT-CIRCUITED -- two workers" } = {}) {
  const agents = workers.map(
    ({ name, owns, model = "default" }, at) =>
      `${at + 1}. Name: ${name}\n   Type: engineer\n   Model: ${model}\n   Role: Builds a part\n   Owns: ${owns}`,
  );
  const tasks = workers.map(
    ({ name }, at) => `Task ${at + 1}: Build it -> Owner: ${name}${at > 0 ? ` (blocked by: ${at})` : ""}`,
  );
  return `SPAWN REQUEST\n=============\nTask: Build the part\nPattern: Pipeline\nTopology: ${topology}\nDesign phase: ${design}\n
AGENTS REQUESTED:\n${agents.join("\n")}\n\nSKILLS NEEDED:\n${skills}\n\nTASK GRAPH:\n${tasks.join("\n")}\n\nREADY TO PROCEED: YES\n`;
}

const HOUSE_STYLE = {
  ".claude/skills/house-style/SKILL.md": "---\nname: house-style\ndescription: Our rules.\n---\nHOUSE-RULE\n",
};
const SKILLS = "- Existing: house-style -> assigned to api-one\n- Missing: paging -> DRAFTED-RULE";
const API = [
  { name: "api-one", owns: "src/api/", model: "haiku" },
  { name: "api-two", owns: "src/api/two/" },
];
const UI = [
  { name: "ui-one", owns: "src/ui/one/" },
  { name: "ui-two", owns: "src/ui/two/" },
];

const squadTask = (id) => ({
  id,
  do: `Build the ${id}.`,
  role: "squad-leader",
  squad: id,
  member: `${id}-leader`,
  owns: [`src/${id}/`],
});
const approvals = (news) =>
  [...news.matchAll(/^Question (q\d+)/gm)].map(([, question]) => teamTool("answer", { question, text: "approve" }));
const build = (cue) => [
  writeFile(`${scopeIn(cue)[0]}index.js`, "// WORKER-CODE\n"),
  report("DONE", { summary: "WORKER-SUMMARY" }),
];
const advisers = ["team-architect", "skill-identifier"].map((role) => ({
  id: `api-${role}`,
  role,
  do: "Advise on the api.",
}));

/** The lead's whole part: it forms the squads, approves their requests, and reports once all have. */
function lead(squads, { n, news }, cuesOf) {
  if (n === 1) return [teamTool("add_tasks", { tasks: squads.map(squadTask) })];
  const reports = cuesOf("lead").flatMap((cue) => cue.news.match(/^COMPLETION REPORT/gm) ?? []);
  return reports.length === squads.length ? [done] : approvals(news);
}

test("two squads run apart, one ends PARTIAL, and the lead sees only requests and reports", async () => {
  const say = (to) => teamTool("send_message", { to, text: `WORKER-WORDS-FOR-${to}` });
  const team = await scratchTeam({
    files: HOUSE_STYLE,
    config: { limits: { retries: 0 } },
    play(cue, cuesOf) {
      const { member, role, n, news, request } = cue;
      if (role === "lead") return lead(["api", "ui"], cue, cuesOf);
      if (member === "api-leader" && n === 1) return [teamTool("add_tasks", { tasks: advisers })];
      if (member === "api-leader" && n === 2)
        return [
          teamTool("request_spawn", { request: spawnRequest("pipeline", API, { skills: SKILLS, design: "FULL" }) }),
        ];
      if (member === "ui-leader" && n === 1)
        return [teamTool("request_spawn", { request: spawnRequest("hub-and-spoke", UI) })];
      if (role === "squad-leader")
        return /Every task|failed/.test(news)
          ? [report("DONE", { summary: `All of it is built, says ${member}.` })]
          : [];
      if (role !== "engineer") return [report("DONE", { summary: `${"Reasons. ".repeat(500)}ADVICE-OF-${role}` })];
      if (member === "ui-two")
        return [writeFile("src/ui/two/bad.test.js", "throw new Error('WORKER-OUTPUT');\n"), done];
      const skill = /Our rules\. Read (\S+)/.exec(request.system)?.[1];
      const talk = { "api-one": ["api-two", "ui-one", "lead"], "ui-one": ["ui-two", "api-leader"] }[member] ?? [];
      return [...(skill ? [readFile(skill)] : []), ...talk.map(say), ...build(cue)];
    },
  });
  const view = await team.run({ preset: "squad" });
  expect(statuses(view)).toMatchObject({
    lead: "failed",
    api: "completed",
    ui: "failed",
    "ui/1": "completed",
    "ui/2": "failed",
  });
  expect(filesOn(team).filter((file) => file.endsWith("index.js"))).toEqual([
    "src/api/index.js",
    "src/api/two/index.js",
    "src/ui/one/index.js",
  ]);

  const heard = team
    .cuesOf("lead")
    .map(({ news }) => news)
    .join("\n");
  const reportOf = (name) => readCompletionReport(new RegExp(`from="${name}">\n(.*?)</message>`, "s").exec(heard)[1]);
  expect(reportOf("api-leader")).toMatchObject({
    status: "COMPLETE",
    agents: ["team-architect", "skill-identifier", "api-one", "api-two"].map((name) => ({ name })),
  });
  expect(reportOf("ui-leader")).toMatchObject({
    status: "PARTIAL",
    explanation: "unfinished: ui/2",
    artifacts: ["src/ui/one/index.js"],
  });
  expect(sentTo(team, "lead")).not.toMatch(/WORKER-|ADVICE-OF/);
  expect(heard).toContain("DRAFTED-RULE");

  expect(team.cuesOf("skill-identifier")[0].news).toMatch(/- perf-analyst.*- house-style: Our rules/s);
  expect(team.cuesOf("api-leader")[0].news).toContain("src/api/");
  expect(team.cuesOf("api-leader")[1].news).toMatch(/ADVICE-OF-team-architect.*ADVICE-OF-skill-identifier/s);
  expect(sentTo(team, "api-one")).toMatch(/DRAFTED-RULE.*HOUSE-RULE/s);
  expect(team.cuesOf("api-leader")[2].news).not.toContain("ADVICE-OF");
  expect(team.cuesOf("api-two")[0].news).toContain("Build the api.");
  expect(sentTo(team, "api-two")).not.toContain("house-style");
  const delivered = ["api-two", "ui-one", "ui-two", "api-leader"].filter((name) =>
    sentTo(team, name).includes(`WORKER-WORDS-FOR-${name}`),
  );
  expect(delivered).toEqual(["api-two"]);
});

test("the lead's retry of a PARTIAL squad reopens its failed task, and a second report follows", async () => {
  const team = await scratchTeam({
    config: { checks: { test: "test ! -e src/ui/one/broken" }, limits: { retries: 0 } },
    play(cue) {
      const { role, member, n, news } = cue;
      if (role === "squad-leader") {
        if (n === 1) return [teamTool("request_spawn", { request: spawnRequest("mesh", UI) })];
        return /Every task|Task ui\/1 failed/.test(news) ? [done] : [];
      }
      if (member === "ui-one")
        return [
          n === 1 ? writeFile("src/ui/one/broken", "") : shell("rm src/ui/one/broken"),
          ...build(cue).slice(n === 1 ? 0 : 1),
        ];
      if (role !== "lead") return build(cue);
      if (n === 1) return [teamTool("add_tasks", { tasks: [squadTask("ui")] })];
      if (news.includes("Status: PARTIAL")) return [teamTool("retry_task", { task: "ui", guidance: "REMOVE-IT" })];
      return news.includes("Status: COMPLETE") ? [done] : approvals(news);
    },
  });
  expect((await team.run({ preset: "squad" })).status).toBe("complete");
  expect(team.cuesOf("ui-one")[1].news).toContain("REMOVE-IT");
  expect(team.cuesOf("lead").flatMap(({ news }) => news.match(/(?<=^Status: ).*/gm) ?? [])).toEqual([
    "PARTIAL -- unfinished: ui/1, ui/2",
    "COMPLETE",
  ]);
});

test("only the lead spawns, and only what can be given", async () => {
  const ask = (skills) => teamTool("request_spawn", { request: spawnRequest("mesh", API, { skills }) });
  const add = (task) => teamTool("add_tasks", { tasks: [{ id: "extra", do: "Help.", ...task }] });
  const team = await scratchTeam({
    play(cue, cuesOf) {
      const { role, n, news } = cue;
      if (role === "lead")
        return /Question q1/.test(news)
          ? [teamTool("answer", { question: "q1", text: "No: do without." })]
          : lead(["api"], cue, cuesOf);
      if (n > 1) return [done];
      return [
        ...[{}, { role: "analyst" }, { role: "squad-leader" }, { role: "critic", member: "newcomer" }].map(add),
        ask("- Existing: house-style"),
        ask("- Missing: paging -> create with skill-creator-enhanced"),
        ask(""),
        teamTool("answer", { question: "q1", text: "approve" }),
      ];
    },
  });
  const view = await team.run({ preset: "squad" });
  const [first, second] = team.cuesOf("api-leader");
  expect(first.request.tools).not.toContain("spawn_member");
  expect(first.results).toMatch(
    /no skill "house-style".*Draft the missing skill.*Asked lead \(q1\).*for lead to answer/s,
  );
  expect(second.news).toContain("No: do without.");
  expect(view.members.map(({ name }) => name)).toEqual(["lead", "api-leader"]);
  expect(Object.keys(statuses(view))).toEqual(["lead", "api"]);
});

test.each([
  [false, { "api-leader": "sonnet", "team-architect": "opus", "api-one": "haiku", "api-two": "sonnet" }],
  [true, { "api-leader": "sonnet", "team-architect": "sonnet", "api-one": "sonnet", "api-two": "sonnet" }],
])("the model policy, with --sonnet %s", async (sonnet, expected) => {
  const team = await scratchTeam({
    env: { ANTHROPIC_API_KEY: "fake-key-for-tests" },
    config: { checks: { test: "true" } },
    play(cue, cuesOf) {
      if (cue.role === "lead") return lead(["api"], cue, cuesOf);
      if (cue.role !== "squad-leader") return cue.role === "engineer" ? build(cue) : undefined;
      return [
        [
          teamTool("add_tasks", { tasks: advisers }),
          teamTool("request_spawn", { request: spawnRequest("mesh", API) }),
          done,
        ][cue.n - 1],
      ];
    },
  });
  expect((await team.run({ preset: "squad", model: undefined, sonnet })).status).toBe("complete");
  for (const [member, model] of Object.entries(expected))
    expect(team.cuesOf(member)[0].request.model, member).toContain(model);
});

test("run --spawn-request shows a drafted skill, then runs the squad to its end", async () => {
  const team = await scratchTeam({
    files: { ...HOUSE_STYLE, "request.txt": spawnRequest("pipeline", API, { skills: SKILLS }) },
    play: build,
  });
  const flags = ["run", "--spawn-request", "request.txt", ...team.flags];
  expect((await team.cli(...flags, "--dry-run")).stdout).toContain("DRAFTED-RULE");
  expect(team.cues).toEqual([]);
  const { code, json } = await team.cli(...flags, "--json");
  expect([code, statuses(json)]).toEqual([0, { 1: "completed", 2: "completed" }]);
  expect(team.onBranch("src/api/two/index.js")).toBeDefined();
  expect(team.cuesOf("api-one")[0].request.system).toMatch(/house-style.*DRAFTED-RULE/s);
  expect(team.cuesOf("api-two")[0].news).toContain("WORKER-SUMMARY");
});

test("a large request reaches the lead as a digest, and it can read the whole", async () => {
  const workers = [1, 2, 3, 4, 5].map((number) => ({ name: `api-${number}`, owns: `src/api/${number}/` }));
  const team = await scratchTeam({
    play({ role, n }) {
      if (role !== "lead") return [teamTool("request_spawn", { request: spawnRequest("pipeline", workers) })];
      return [
        n === 1 ? teamTool("add_tasks", { tasks: [squadTask("api")] }) : teamTool("read_question", { question: "q1" }),
      ];
    },
  });
  const { questions } = await team.run({ preset: "squad" });
  const { news, results } = team.cuesOf("lead")[1];
  expect(news).toMatch(/5 workers.*They own: src\/api\/\n/s);
  expect(news).not.toContain("api-5");
  for (const whole of [results, questions[0].text]) expect(whole).toContain("Name: api-5");
});
