// One team on three workers, each in a network namespace and folders of its own, while everything fails in turn.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { needProgram } from "../support/programs.ts";
import { scratchTeam } from "../support/team.ts";
import { DONE, GATE, gateOf, openPuppet, savedBy, until } from "./puppet.ts";
import { KEY, openRig } from "./rig.ts";

const HUB = "10.231.0.1";
const WORKERS = ["one", "two", "three"];
const PROJECT = {
  config: { checks: { test: "! grep -rq late out" } },
  files: { "out/start": "start\n" },
  tasks: [
    { id: "killed" },
    { id: "cut-off" },
    { id: "server", after: ["killed", "cut-off"] },
    { id: "conductor", after: ["server"] },
    ...WORKERS.map((name) => ({ id: `last-${name}`, after: ["conductor"] })),
  ],
};
const begin = (task) => `ls out | grep -v -e killed -e cut-off -e last > $TMPDIR/seen; cp $TMPDIR/seen out/${task}`;
const finish = (task) => `echo finished > out/${task}-finished; ${DONE}`;

/** A bridge in the namespace `hub`, with a wire to each worker's. Nothing joins it to the machine's own network. */
function makeNetwork(context) {
  const program = needProgram(context, "ip");
  const ip = (line) => execFileSync(program, line.split(" "), { stdio: "pipe" });
  const netns = (name) => `ropeteam-${process.pid}-${name}`;
  if (process.getuid?.() !== 0) context.skip("making network namespaces needs root");
  for (const name of ["hub", ...WORKERS]) {
    ip(`netns add ${netns(name)}`);
    onTestFinished(() => void ip(`netns delete ${netns(name)}`));
    ip(`-n ${netns(name)} link set lo up`);
  }
  const hub = (line) => ip(`-n ${netns("hub")} ${line}`);
  hub("link add name bridge0 up type bridge");
  hub(`address add ${HUB}/24 dev bridge0`);
  for (const [index, name] of WORKERS.entries()) {
    hub(`link add name ${name} up master bridge0 type veth peer name wire netns ${netns(name)}`);
    ip(`-n ${netns(name)} address add 10.231.0.${index + 2}/24 dev wire`);
    ip(`-n ${netns(name)} link set wire up`);
  }
  // Off the bridge, a wire loses every packet and tells nobody.
  return {
    netns,
    cut: (name) => hub(`link set ${name} nomaster`),
    mend: (name) => hub(`link set ${name} master bridge0`),
  };
}

test("a team ends with the same tree as on one machine, whatever fails", { timeout: 240_000 }, async (context) => {
  const temporal = needProgram(context, "temporal");
  const { netns, cut, mend } = makeNetwork(context);
  const rig = openRig(temporal);
  onTestFinished(rig.close);
  context.onTestFailed(() => console.error(rig.output()));

  const alone = await scratchTeam(PROJECT);
  const calm = await openPuppet(context, ({ task }) => `${begin(task)}; ${finish(task)}`);
  expect((await alone.run({ agent: calm.agent })).status).toBe("complete");

  // A task's first turn does half of the work and waits. A later one does only the rest, so it needs the snapshot.
  const puppet = await openPuppet(context, ({ task, n }) => {
    if (task.startsWith("last")) return `${begin(task)}; ${n === 1 ? GATE : ":"}; ${finish(task)}`;
    if (n > 1) return finish(task);
    // A turn may live through Temporal's restart. After the other faults, what it does is late.
    const rest = task === "server" ? finish(task) : `echo late | tee out/${task} > out/stray; ${DONE}`;
    return `${begin(task)}; ${GATE}; ${rest}`;
  });
  const env = { ROPETEAM_CLUSTER_KEY: KEY, ROPETEAM_CLUSTER_LISTEN: HUB };
  const team = await scratchTeam({ ...PROJECT, env });
  const startServer = () =>
    rig.server({ netns: netns("hub"), ip: HUB, port: 7233, database: path.join(rig.root, "temporal.db") });
  const server = await startServer();
  const startWorker = (name) => rig.worker(name, server.address, { netns: netns(name), args: ["--slots", "1"] });
  const workers = Object.fromEntries(await Promise.all(WORKERS.map(async (name) => [name, await startWorker(name)])));
  const conduct = (...args) => rig.ropeteam(args, { netns: netns("hub"), cwd: team.cwd, env: team.env });
  const flags = ["--preset", "scratch", "--name", "scratch", "--agent", puppet.agent, "--temporal", server.address];
  const conductor = conduct("run", "Try it.", "--yes", ...flags);
  const statusOf = (name) => team.view().workers.find((worker) => worker.name === name)?.status;
  async function halfDone(task) {
    const turn = await puppet.turnOf(task);
    await until(() => savedBy(team, task, `out/${task}`));
    return turn;
  }

  const [killed, cutOff] = await Promise.all([halfDone("killed"), halfDone("cut-off")]);
  await workers[killed.worker].kill();
  expect((await puppet.turnOf("killed", 2)).worker).not.toBe(killed.worker);
  await startWorker(killed.worker);

  cut(cutOff.worker);
  fs.writeFileSync(gateOf(cutOff), "");
  await until(() => fs.existsSync(path.join(cutOff.cwd, "out/stray")));
  expect((await puppet.turnOf("cut-off", 2)).worker).not.toBe(cutOff.worker);
  expect(statusOf(cutOff.worker)).toBe("lost");
  mend(cutOff.worker);

  const waiting = await halfDone("server");
  await server.kill();
  await until(() => team.view().hindrance?.includes("Temporal"));
  await new Promise((resolve) => setTimeout(resolve, 7000));
  await startServer();
  fs.writeFileSync(gateOf(waiting), "");

  const interrupted = await halfDone("conductor");
  await conductor.kill();
  const resumed = conduct("resume", "scratch");
  await puppet.turnOf("conductor", 2);
  fs.writeFileSync(gateOf(interrupted), "");

  // With one slot each, the last three tasks can be under way together only if every worker is back.
  const last = await Promise.all(WORKERS.map((name) => puppet.turnOf(`last-${name}`)));
  expect(last.map(({ worker }) => worker).toSorted()).toEqual(WORKERS.toSorted());
  for (const turn of last) fs.writeFileSync(gateOf(turn), "");

  expect(await resumed.exited, resumed.output).toBe(0);
  const tree = "ropeteam/scratch^{tree}";
  expect(team.git("rev-parse", tree)).toBe(alone.git("rev-parse", tree));
  expect(team.view().tasks.map(({ attempts }) => attempts)).toEqual(PROJECT.tasks.map(() => 1));
  expect(savedBy(team, "cut-off", "out/stray")).toBe(false);
});
