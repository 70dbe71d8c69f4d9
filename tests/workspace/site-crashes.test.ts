import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, test } from "vitest";
import { needSandbox } from "../support/programs.ts";
import { paths, read, scratchRepo } from "../support/site.ts";

beforeEach((context) => needSandbox(context));

const SOURCE = path.resolve(import.meta.dirname, "../../src/workspace");

/** Lands one file after another, and prints each commit that it is handed. */
const LOOP = `
  import { writeFileSync } from "node:fs";
  import { openSandbox } from "${SOURCE}/open-sandbox.ts";
  import { openSite } from "${SOURCE}/open-site.ts";
  const options = JSON.parse(process.argv[1]);
  const { signal } = new AbortController();
  const sandbox = await openSandbox(true);
  console.log("");
  const site = await openSite({ ...options, sandbox });
  let tip = await site.publish("unknown", options.repo.base);
  for (let n = 0; ; n++) {
    const [member, base] = ["m" + (n % 2), tip ?? options.repo.base];
    const { dir } = await site.place(member, { id: process.pid + "-" + n, repo: ".", head: base }, signal);
    writeFileSync(dir + "/file-" + process.pid + "-" + n, "x");
    const { commit } = await site.snapshot({ member, base, message: "Work", commands: [] });
    console.log(commit);
    const [built] = await site.build(base, [{ commit, message: "Land" }], signal);
    tip = await site.publish(tip, built.commit);
    if (n % 3 === 0) await site.release(member);
  }`;

test("after kill -9 at any moment the site reopens, and has every commit that it handed out", async (t) => {
  const { open, root, top, env, sh } = scratchRepo(t);
  const repo = {
    name: ".",
    base: sh("git rev-parse HEAD"),
    checks: [],
    copy: [],
    setup: "mkdir -p deps; touch deps/lib",
  };
  const options = {
    dir: `${top}/state/repo trial`,
    checkout: root,
    repo,
    team: "trial",
    env,
    hidden: [],
    cacheDir: `${top}/cache`,
  };
  let printed = "";
  for (let round = 0; round < 12; round++) {
    const args = ["--input-type=module", "-e", LOOP, JSON.stringify(options)];
    const child = spawn(process.execPath, args, { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
    const closed = once(child, "close");
    await once(
      child.stdout.on("data", (chunk) => (printed += chunk)),
      "data",
    );
    await sleep(10 + round * 37);
    process.kill(-child.pid, "SIGKILL");
    expect(await closed).toEqual([null, "SIGKILL"]);
  }
  const { change, place, store } = await open({ repo });
  for (const member of ["m0", "m1", "new"]) {
    expect(read((await place(member)).dir, "deps/lib")).toBe("");
    expect(paths(await change(member, { last: "" }))).toEqual(["last"]);
  }
  store("fsck");
  expect(store("rev-list --all").split("\n")).toEqual(expect.arrayContaining(printed.match(/\w+/g) ?? []));
  expect(sh("git fsck; git log --branches --format= --name-only")).not.toContain("deps");
});

test("64 idle workspaces hold no process", async (t) => {
  const { place } = await scratchRepo(t).open();
  const all = await Promise.all(Array.from({ length: 64 }, (_, n) => place(`m${n}`)));
  expect(new Set(all.map(({ env }) => env.PORT)).size).toBe(64);
  const gits = () =>
    execFileSync("ps", ["-A", "-o", "ppid=,comm="], { encoding: "utf8" }).match(
      new RegExp(`^ *${process.pid} .*git$`, "gm"),
    );
  await expect.poll(gits, { timeout: 10_000 }).toBeNull();
});
