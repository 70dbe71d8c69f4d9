// A worker with any number of slots and no agents. It speaks the real protocol, and its members only load the conductor.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { Context } from "@temporalio/activity";
import { DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { type Dialled, dial } from "../../src/cluster/connection.ts";
import { Courier } from "../../src/cluster/courier.ts";
import { ClusterKey, newId } from "../../src/cluster/key.ts";
import { pack } from "../../src/cluster/packs.ts";
import { type Activities, HEARTBEAT_MS, PACE, queueOf } from "../../src/cluster/protocol.ts";
import type { JobOf } from "../../src/core/jobs.ts";
import type { Outcome } from "../../src/core/outcomes.ts";
import { readGitSettings } from "../../src/workspace/git-settings.ts";
import { Store } from "../../src/workspace/store.ts";

const CALLS_EACH = 20;
const [address = "", dir = "", members = ""] = process.argv.slice(2);
const slots = Number(members);
const key = new ClusterKey(process.env);
const playing: { member: string; token: string; task?: string }[] = [];
const snapshots = new Map<string, { commit: string; tree: string; bytes: Buffer }>();
const finishing = Promise.withResolvers<void>();
const joined = Promise.withResolvers<Dialled>();

/** Every member calls a tool as fast as the conductor answers. Then each gets a commit, and all report at once. */
async function loadConductor(connection: Dialled, base: string): Promise<void> {
  process.send?.({ started: true });
  const start = performance.now();
  await Promise.all(
    playing.map(async ({ token, task }) => {
      for (let call = 0; call < CALLS_EACH; call++) {
        const { refused, text } = await connection.link.ask("call", token, "add_note", { task, text: "A note." });
        if (refused) throw new Error(text);
      }
    }),
  );
  process.send?.({ callsPerSecond: (slots * CALLS_EACH) / ((performance.now() - start) / 1000) });

  const store = await Store.open(
    `${dir}/store.git`,
    base,
    await readGitSettings(dir, undefined, process.env),
    process.env,
  );
  await new Courier(store, ".", connection).fetch([base]);
  const commitOf = ({ member }: { member: string }): string =>
    `commit refs/made/${member}\ncommitter Bench <bench@example.com> 0 +0000\ndata 0\nfrom ${base}\nM 100644 inline ${member}\ndata ${member.length}\n${member}\n`;
  execFileSync("git", ["--git-dir", store.dir, "fast-import", "--quiet"], { input: playing.map(commitOf).join("") });
  for (const { member } of playing) {
    const { commit, tree } = await store.describe(`refs/made/${member}`);
    snapshots.set(member, { commit, tree, bytes: await buffer(pack(store, [commit], [base])) });
  }
  process.send?.({ reporting: true });
  finishing.resolve();
}

async function play(connection: Dialled, job: JobOf<"turn">): Promise<Outcome> {
  const orders = await connection.link.ask("openTurn", job.id);
  if (!orders) return { kind: "interrupted" };
  if (playing.push(orders) === slots) void loadConductor(connection, job.placement.head);
  await finishing.promise;
  await connection.link.ask("call", orders.token, "report", { status: "DONE", summary: "Done." });
  return { kind: "ended" };
}

async function snapshot(connection: Dialled, { member }: JobOf<"snapshot">): Promise<Outcome> {
  const made = snapshots.get(member);
  if (!made) throw new Error(`${member} has no commit.`);
  const { commit, tree, bytes } = made;
  await connection.put({ kind: "put-commit", repo: ".", commit }, Readable.from([bytes]));
  const change = {
    path: member,
    kind: "added",
    content: member,
    test: false,
    guarded: false,
    dependencies: false,
  } as const;
  return { commit, tree, patch: commit, changes: [change], dropped: [], markers: [], todos: [], signals: [] };
}

async function beating(pace: number, work: Promise<unknown>): Promise<"ended"> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS * pace);
  await work.finally(() => clearInterval(timer));
  return "ended";
}

const activities: Activities = {
  async shift({ ticket }) {
    const connection = await dial(ticket, key);
    const { link } = connection;
    joined.resolve(connection);
    link.serve({ close: () => [] });
    link.tell("join", { name: "simulated", slots, agents: ["exec"] });
    setInterval(() => link.tell("pulse", 0), HEARTBEAT_MS);
    link.closed.addEventListener("abort", () => process.exit());
    return beating(PACE.shift, once(link.closed, "abort"));
  },
  async job({ ticket }) {
    const connection = await joined.promise;
    const job = await connection.link.ask("claim", ticket.job);
    if (!job) return "ended";
    const passed = Promise.resolve<Outcome>({ ending: "passed", output: "", ms: 0 });
    const work =
      job.kind === "check" ? passed : job.kind === "turn" ? play(connection, job) : snapshot(connection, job);
    return beating(
      PACE.job,
      work.then((outcome) => connection.link.ask("finish", job.id, { outcome })),
    );
  },
};

Runtime.install({ logger: new DefaultLogger("ERROR") });
const connection = await NativeConnection.connect({ address });
const identity = newId();
const common = { connection, identity, activities, maxHeartbeatThrottleInterval: HEARTBEAT_MS };
for (const taskQueue of [key.roll, queueOf(identity, "turns"), queueOf(identity, "other")])
  void (await Worker.create({ ...common, taskQueue, maxConcurrentActivityTaskExecutions: slots })).run();
