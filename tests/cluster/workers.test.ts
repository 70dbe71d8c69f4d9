import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { ClusterKey } from "../../src/cluster/key.ts";
import { queueOf } from "../../src/cluster/protocol.ts";
import { Temporal } from "../../src/cluster/temporal.ts";
import { readState } from "../../src/team/read.ts";
import { needProgram } from "../support/programs.ts";
import { scratchTeam } from "../support/team.ts";
import { DONE, GATE, gateOf, openPuppet, savedBy, until } from "./puppet.ts";
import { freePort, KEY, openRig } from "./rig.ts";

const shared = {};
afterAll(() => shared.rig?.close());

/** A team of one task, on a cluster with a key of its own. */
async function clusterFor(context, script, options = {}) {
  const temporal = needProgram(context, "temporal");
  shared.rig ??= openRig(temporal);
  shared.server ??= await shared.rig.server();
  const { address } = shared.server;
  const rig = openRig(temporal);
  onTestFinished(rig.close);
  context.onTestFailed(() => console.error(rig.output()));
  const key = { ROPETEAM_CLUSTER_KEY: `${KEY}-${context.task.id}` };
  const puppet = await openPuppet(context, script);
  const config = { checks: { test: "true" }, ...options.config };
  const team = await scratchTeam({ tasks: [{ id: "ada" }], ...options, config, env: key });
  const flags = ["--preset", "scratch", "--name", "scratch", "--yes", "--temporal", address];
  return {
    ...team,
    ...puppet,
    rig,
    address,
    worker: (name, more = {}) => rig.worker(name, address, { ...more, env: { ...key, ...more.env } }),
    run: (agent = puppet.agent) =>
      rig.ropeteam(["run", "Try it.", "--agent", agent, ...flags], { cwd: team.cwd, env: team.env }),
    joined: (name) => until(() => team.view().workers.some((each) => each.name === name && each.status === "up")),
  };
}

test("a team waits for a worker that has its key and its agent, and status shows the workers", async (context) => {
  const team = await clusterFor(context, () => `${GATE}; echo $WORKER > by; ${DONE}`);
  await team.worker("stranger", { env: { ROPETEAM_CLUSTER_KEY: "another key" } });
  const run = team.run();
  await run.says(/Waiting for a worker\. .*ropeteam worker --temporal/);
  await team.worker("picky", { args: ["--agent", "acp"] });
  await run.says(/Waiting for a worker that has the agent exec/);
  expect(team.turns).toEqual([]);

  await team.worker("fit", { args: ["--slots", "3"] });
  const turn = await team.turnOf("ada");
  await until(() => team.view().workers[1]?.busy === 1);
  expect(team.view().workers).toMatchObject([
    { name: "picky", agents: ["acp"], busy: 0 },
    { name: "fit", status: "up", slots: 3, agents: expect.arrayContaining(["exec"]) },
  ]);
  expect((await team.cli("status")).stdout).toMatch(/worker fit +up +1 of 3 slots busy/);
  fs.writeFileSync(gateOf(turn), "");
  expect(await run.exited).toBe(0);
  expect(team.onBranch("by")).toBe("fit\n");
  expect(fs.readdirSync(team.rig.folder("stranger/state/workers/1"))).not.toContain("teams");
  expect(fs.readdirSync(team.rig.folder("fit/state/workers/1/teams"))).toEqual([]);
});

test("a worker's keys and files are its own, and reach neither Temporal nor the journal", async (context) => {
  const secrets = { model: "sk-model-key-of-the-worker", file: "password-in-the-env-file" };
  const team = await clusterFor(
    context,
    ({ n }) =>
      n === 1
        ? `echo $ACME_API_KEY; touch broken; ropeteam tool report "{\\"status\\":\\"DONE\\",\\"summary\\":\\"$ACME_API_KEY\\"}"`
        : `rm broken; cat .env | wc -c > size; echo $ROPETEAM_TOKEN > token; ${DONE}`,
    { config: { copy: [".env"], checks: { test: "cat .env; test ! -e broken" } }, files: { ".gitignore": ".env\n" } },
  );
  team.put({ ".env": "the conductor's" });
  fs.writeFileSync(path.join(team.rig.folder("one/files"), ".env"), secrets.file);
  await team.worker("one", { env: { ACME_API_KEY: secrets.model } });
  expect(await team.run().exited).toBe(0);
  expect(Number(team.onBranch("size"))).toBe(secrets.file.length);
  const told = (await team.cli("log", "scratch", "ada")).stdout + JSON.stringify(readSteps(team));
  expect(told).toContain("[redacted]");
  expect(told).not.toContain(secrets.model);

  const { Client, Connection } = await import("@temporalio/client");
  const connection = await Connection.connect({ address: team.address });
  onTestFinished(() => connection.close());
  const client = new Client({ connection });
  const history = await until(async () => {
    const found = await Array.fromAsync(client.activity.list(""));
    return found.some(({ activityId }) => activityId.includes("/snapshot-")) && found;
  });
  let all = "";
  for (const { activityId } of history) {
    const request = { namespace: "default", activityId, includeInput: true, includeOutcome: true };
    const response = await connection.workflowService.describeActivityExecution(request);
    all += Buffer.from(response.constructor.encode(response).finish()).toString("latin1");
  }
  expect(all).toContain('"signature"');
  for (const secret of [...Object.values(secrets), KEY, team.onBranch("token").trim(), "Try it.", "cat .env"])
    expect(all).not.toContain(secret);
});

function readSteps(team) {
  const steps = [];
  readState(team.folder(), (step) => steps.push(step));
  return steps;
}

test("a worker runs no ticket that is not signed with its key", async (context) => {
  const team = await clusterFor(context, () => DONE);
  await team.worker("one");
  const worker = fs.readFileSync(path.join(team.rig.folder("one/state/workers/1"), "id"), "utf8");
  const temporal = await Temporal.open(team.address, {});
  onTestFinished(() => temporal.close());
  const server = net.createServer((socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const ticket = { worker, shift: "s", host: "127.0.0.1", port: server.address().port };
  const send = (name, signed) =>
    temporal.execute(name, signed, { id: randomUUID(), taskQueue: queueOf(worker, "other") }, context.signal);
  const [own, other] = [team.env, { ROPETEAM_CLUSTER_KEY: "another key" }].map((env) => new ClusterKey(env));
  expect(await send("shift", own.sign(ticket))).toBe("unreachable");
  expect(await send("shift", other.sign(ticket))).toBe("refused");
  expect(await send("shift", { ...own.sign({ ...ticket, port: 1 }), ticket })).toBe("refused");
  expect(await send("shift", own.sign({ ...ticket, worker: "another" }))).toBe("refused");
  expect(await send("job", other.sign({ shift: "s", job: "turn-1" }))).toBe("refused");
  expect(await send("job", undefined)).toBe("refused");
});

test("on SIGTERM a worker finishes its turn, hands on all of the work and leaves", async (context) => {
  const team = await clusterFor(context, ({ task }) => (task === "ada" ? `${GATE}; ${DONE}; echo all > after` : DONE), {
    tasks: [{ id: "ada" }, { id: "bob", after: ["ada"] }],
  });
  const first = await team.worker("first");
  const run = team.run();
  const turn = await team.turnOf("ada");
  first.child.kill("SIGTERM");
  await until(() => team.view().workers[0].status === "draining");
  fs.writeFileSync(gateOf(turn), "");
  expect(await first.exited).toBe(0);
  await team.worker("second");
  expect(await run.exited).toBe(0);
  expect(team.onBranch("after")).toBe("all\n");
  expect(team.turns.map(({ task, worker }) => `${task} ${worker}`)).toEqual(["ada first", "bob second"]);
});

test("a member that returns to a worker finds its newest work there, not what it left", async (context) => {
  const team = await clusterFor(context, ({ n }) => {
    if (n === 1) return `echo one > work; ${GATE}; echo late > work; touch stray; ${DONE}`;
    return n === 2 ? `echo two >> work; touch moved; ${GATE}` : `echo three >> work; ${DONE}`;
  });
  const first = await team.worker("first");
  const run = team.run();
  const turn = await team.turnOf("ada");
  const second = await team.worker("second");
  await until(() => savedBy(team, "ada", "work"));
  first.child.kill("SIGSTOP");
  fs.writeFileSync(gateOf(turn), "");
  const moved = await team.turnOf("ada", 2);
  expect(moved).toMatchObject({ worker: "second", prompt: expect.stringContaining("moved to another machine") });
  expect(fs.existsSync(path.join(turn.cwd, "stray"))).toBe(true);
  first.child.kill("SIGCONT");
  await until(() => fs.existsSync(path.join(moved.cwd, "moved")));
  await team.joined("first");
  // The second signal interrupts the turn.
  second.child.kill("SIGTERM");
  await second.says(/Signal again/);
  expect(await second.kill("SIGTERM")).toBe(0);
  expect(await run.exited).toBe(0);
  expect([team.onBranch("work"), team.onBranch("stray")]).toEqual(["one\ntwo\nthree\n", undefined]);
});

test("a report stands with its work if the worker dies next, and a lost check counts against nobody", async (context) => {
  const team = await clusterFor(context, () => `echo whole > work; ${DONE}; touch $TMPDIR/reported; ${GATE}`, {
    config: { checks: { test: 'test ! -e work || test "$WORKER" = third || sleep 60' }, limits: { retries: 0 } },
  });
  const first = await team.worker("first");
  const run = team.run();
  const turn = await team.turnOf("ada");
  await until(() => fs.existsSync(path.join(turn.tmp, "reported")));
  await first.kill();
  const second = await team.worker("second");
  await until(
    () => fs.globSync("*/repo-0/checks/*/*/work", { cwd: team.rig.folder("second/state/workers/1/teams") })[0],
  );
  await second.kill();
  await team.worker("third");
  expect(await run.exited).toBe(0);
  expect(team.onBranch("work")).toBe("whole\n");
  expect(team.turns).toHaveLength(1);
  expect(team.view().tasks[0].checks).toMatchObject([{ verdict: "passed" }]);
});

test("a team says why a worker cannot serve it, and needs no agent on its own machine", async (context) => {
  const team = await clusterFor(context, () => DONE);
  const bare = team.rig.folder("bare");
  fs.symlinkSync(needProgram(context, "git"), path.join(bare, "git"));
  await team.worker("unconfined", { env: { PATH: bare } });
  await team.run("codex").says(/worker unconfined cannot serve team scratch\. The sandbox/);
});

test("a worker on the conductor's machine hides the checkouts from checks, and the journal from all", async (context) => {
  const team = await clusterFor(context, () => `cat ${team.folder().dir}/address.json > seen || true; ${DONE}`);
  const own = team.rig.folder("one/files");
  fs.mkdirSync(`${own}/.git`);
  fs.writeFileSync(`${own}/package.json`, "{}");
  const unseen = [`${own}/package.json`, `${team.cwd}/package.json`, `${team.env.ROPETEAM_HOME}/teams`];
  const test = unseen.map((file) => `test ! -e ${file}`).join(" && ");
  team.commit({ ".ropeteam/config.yaml": JSON.stringify({ checks: { test } }) });
  await team.worker("one");
  expect(await team.run().exited).toBe(0);
  expect(team.onBranch("seen")).toBe("");
});

test("a team outlives a Temporal that forgets everything, and a worker can leave while it is away", async (context) => {
  const rig = openRig(needProgram(context, "temporal"));
  onTestFinished(rig.close);
  context.onTestFailed(() => console.error(rig.output()));
  const port = await freePort();
  const server = await rig.server({ port });
  const worker = await rig.worker("one", server.address);
  const { agent, turnOf } = await openPuppet(context, ({ n }) => (n === 1 ? `echo kept > work; ${GATE}` : DONE));
  const env = { ROPETEAM_CLUSTER_KEY: KEY };
  const team = await scratchTeam({ tasks: [{ id: "ada" }], config: { checks: { test: "true" } }, env });
  const running = team.run({ agent, temporal: server.address });
  const { cwd } = await turnOf("ada");
  await until(() => fs.existsSync(path.join(cwd, "work")));
  await server.kill();
  const second = await rig.server({ port });
  expect((await running).status).toBe("complete");
  expect(team.onBranch("work")).toBe("kept\n");
  await second.kill();
  expect(await worker.kill("SIGTERM")).toBe(0);
});
