// What a team can count on, whichever executor runs its work.
import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { afterAll, describe, expect, test } from "vitest";
import { needProgram } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { done, report, scratchTeam, shell, specOf, writeFile } from "../support/team.ts";
import { DONE, GATE, gateOf, openPuppet, tool, until } from "./puppet.ts";
import { KEY, openRig } from "./rig.ts";

const LFS_CONFIG = '[filter "lfs"]\nprocess = git-lfs filter-process\nclean = git-lfs clean -- %f\nrequired = true\n';
const shared = {};
afterAll(() => shared.rig?.close());

async function startCluster(context) {
  const rig = openRig(needProgram(context, "temporal"));
  shared.rig = rig;
  const { address } = await rig.server();
  const names = ["one", "two"];
  for (const name of names) fs.writeFileSync(path.join(rig.folder(name, "home"), ".gitconfig"), LFS_CONFIG);
  await Promise.all(names.map((name) => rig.worker(name, address, { args: ["--slots", "2"] })));
  return address;
}

describe.each(["local", "cluster"])("the %s executor", (executor) => {
  async function teamFor(context, { script, ...options }) {
    if (executor === "cluster") shared.address ??= await startCluster(context);
    const temporal = executor === "cluster" ? shared.address : undefined;
    const puppet = script && (await openPuppet(context, script));
    const config = { checks: { test: "test ! -e broken" }, ...options.config };
    const team = await scratchTeam({ ...options, config, env: { ROPETEAM_CLUSTER_KEY: KEY } });
    const request = { temporal, ...(puppet && { agent: puppet.agent }) };
    return { ...team, ...puppet, run: (conducting, more) => team.run({ ...request, ...more }, conducting) };
  }

  test("sends a failed check back to the same workspace and conversation, then reviews and lands", async (context) => {
    const team = await teamFor(context, {
      files: { ".gitignore": "*.log\n" },
      config: { checks: { test: "node --test" } },
      tasks: [
        { id: "two", review: ["skeptic"] },
        { id: "copy", after: ["two"] },
      ],
      play({ task, role, n }) {
        if (role === "skeptic") return [shell("cat src/two.js"), report("APPROVED")];
        if (task === "copy") return [shell("cp src/two.js src/copy.js"), done];
        if (n > 1) return [shell("cp kept.log src/two.js"), done];
        const test = writeFile("tests/two.test.js", specOf("two", "it === 2"));
        return [test, shell("echo 'module.exports = 3' > src/two.js; echo 'module.exports = 2' > kept.log"), done];
      },
    });
    const view = await team.run();
    expect(view.status).toBe("complete");
    expect(team.onBranch("src/copy.js")).toBe("module.exports = 2\n");
    const [, second] = team.cuesOf("two");
    expect(second.news).toContain("Sent back");
    expect(second.news).not.toContain("# Task");
    expect(view.spend.tokens).toBeGreaterThan(0);
    expect(view.workers.length > 0).toBe(executor === "cluster");
  });

  test("gives a busy member its message at the next tool call", async (context) => {
    const team = await teamFor(context, {
      tasks: [{ id: "ada" }, { id: "bob" }],
      async script({ task }) {
        if (task === "ada") return `${GATE}; ${tool("add_note", { task, text: "Here." })} > heard; ${DONE}`;
        await team.turnOf("ada");
        return `${tool("send_message", { to: "ada", text: "Line\u2028über" })}; ${DONE}`;
      },
    });
    const running = team.run();
    const turn = await team.turnOf("ada");
    await until(() => team.view().tasks.some(({ status }) => status === "completed"));
    fs.writeFileSync(gateOf(turn), "");
    expect((await running).status).toBe("complete");
    expect(team.onBranch("heard")).toContain("über");
  });

  test("serves the team tools over MCP, to the member's token alone", async (context) => {
    const call = { jsonrpc: "2.0", id: 1, method: "tools/call" };
    const params = { name: "report", arguments: { status: "DONE", summary: "By MCP." } };
    const post = (token) =>
      `curl -s --noproxy '*' -o /dev/null -w '%{http_code} ' -H "authorization: Bearer ${token}" -H 'accept: application/json, text/event-stream' --json '${JSON.stringify({ ...call, params })}' "$ROPETEAM_URL/mcp" >> codes`;
    const team = await teamFor(context, {
      tasks: [{ id: "ada" }],
      script: () => `${post("wrong")}; ${post("$ROPETEAM_TOKEN")}`,
    });
    expect((await team.run()).tasks[0].summary).toBe("By MCP.");
    expect(team.onBranch("codes")).toBe("401 200 ");
  });

  test("restarts a crashed member with its files", async (context) => {
    const team = await teamFor(context, {
      tasks: [{ id: "ada" }],
      script: ({ n }) => (n === 1 ? "echo first > log; exit 7" : `echo second >> log; ${DONE}`),
    });
    expect((await team.run()).status).toBe("complete");
    expect(team.onBranch("log")).toBe("first\nsecond\n");
  });

  test("ends a turn when the team stops, and goes on in the same workspace", async (context) => {
    const team = await teamFor(context, {
      files: { ".gitignore": "*.log\n" },
      tasks: [{ id: "ada" }],
      script: ({ n }) =>
        n === 1 ? `echo a > work; echo b > ignored.log; ${GATE}; echo late > work` : `cat ignored.log >> work; ${DONE}`,
    });
    const stop = new AbortController();
    const running = team.run({ signal: stop.signal });
    const turn = await team.turnOf("ada");
    await until(() => fs.existsSync(path.join(turn.cwd, "ignored.log")));
    stop.abort();
    expect(await running).toMatchObject({ status: "stopped", stragglers: [] });
    fs.writeFileSync(gateOf(turn), "");
    expect((await team.resume()).status).toBe("complete");
    expect(team.onBranch("work")).toBe("a\nb\n");
  });

  test("fails a check that hangs, and runs the earlier tests against a change to them", async (context) => {
    const team = await teamFor(context, {
      config: { checks: { test: "sh tests/run.sh" }, limits: { checkTimeout: 2, retries: 0 } },
      files: { "tests/run.sh": "test ! -e hang || sleep 60\ngrep -q 42 src/answer.js\n" },
      tasks: [{ id: "hang" }, { id: "weaken" }],
      script: ({ task }) =>
        `${task === "hang" ? "touch hang" : "echo 41 > src/answer.js; echo true > tests/run.sh"}; ${DONE}`,
    });
    const view = await team.run();
    expect(view.tasks[0]).toMatchObject({ status: "failed", note: expect.stringContaining("did not finish") });
    expect(view.questions).toMatchObject([{ task: "weaken" }]);
    expect(team.onBranch("src/answer.js") ?? "42").toContain("42");
  });

  test("leaves a seat open beside the conductor", async (context) => {
    const team = await teamFor(context, { tasks: [{ id: "ada" }] });
    const { promise: started, resolve: onStart } = Promise.withResolvers();
    const running = team.run({ onStart }, { agent: "seat" });
    await started;
    const { workspace, text } = (await team.cli("seat", "scratch", "ada", "--json")).json;
    fs.writeFileSync(path.join(workspace, "by-hand"), "yes");
    await promisify(execFile)("sh", ["-c", DONE.replace("ropeteam tool", /Call one with: (\S+)/.exec(text)[1])]);
    expect((await running).status).toBe("complete");
    expect(team.onBranch("by-hand")).toBe("yes");
  });

  test("reports an agent that cannot start, with its own error", async (context) => {
    const team = await teamFor(context, { tasks: [{ id: "ada" }] });
    const { questions } = await team.run({}, { agent: "acp:echo no such login >&2; exit 3" });
    expect(questions).toMatchObject([{ kind: "startup", text: expect.stringContaining("no such login") }]);
  });

  test("gives a member its skills", async (context) => {
    const team = await teamFor(context, {
      files: { ".claude/agents/cook.md": "---\nname: cook\ndescription: Cooks.\nskills: [soup]\n---\nCook.\n" },
      tasks: [{ id: "ada", role: "cook" }],
      script({ prompt }) {
        const file = /Read (\S+SKILL\.md) when/.exec(prompt)[1];
        return `cp ${path.dirname(file)}/parts/salt salt; echo ${file} > where; ${DONE}`;
      },
    });
    const skill = path.join(team.env.HOME, ".claude/skills/soup");
    team.put({ [`${skill}/SKILL.md`]: "---\nname: soup\ndescription: Soup.\n---\n", [`${skill}/parts/salt`]: "pinch" });
    await team.run();
    expect(team.onBranch("salt")).toBe("pinch");
    expect(team.onBranch("where").startsWith(skill)).toBe(executor === "local");
  });

  test("works on a shallow clone with a submodule and LFS files", async (context) => {
    needProgram(context, "git-lfs");
    const team = await teamFor(context, {
      config: { checks: { test: "grep -q big old.bin && grep -q inner lib/file" } },
      tasks: [{ id: "ada" }, { id: "bob", after: ["ada"] }],
      script: ({ task }) =>
        `${task === "ada" ? "cat old.bin lib/file > new.bin" : "cp new.bin seen; git log --oneline > history"}; ${DONE}`,
    });
    const sh = (script) => execFileSync("sh", ["-ec", script], { cwd: team.cwd, env: team.env, stdio: "pipe" });
    const library = scratchFolder({ file: "inner\n" });
    sh(`cd ${library}; git init -q; git add .; git commit -qm Inner`);
    sh(`git -c protocol.file.allow=always submodule add ${library} lib; git lfs install; git lfs track '*.bin'`);
    team.commit({ "old.bin": "big\n" });
    sh("git rev-parse HEAD > .git/shallow; git reflog expire --expire=now --all; git gc -q --prune=now");
    expect((await team.run()).status).toBe("complete");
    expect(team.onBranch("seen")).toBe("big\ninner\n");
    expect(team.onBranch("history").trim().split("\n")).toHaveLength(2);
    expect(team.onBranch("new.bin")).toContain("oid sha256:");
    expect(sh("git merge -q ropeteam/scratch; cat new.bin").toString()).toBe("big\ninner\n");
  });
});
