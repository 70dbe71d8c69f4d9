import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch-folder.ts";
import { simulate } from "./simulate.ts";

test("the invariants hold in 500 seeded lives of a team", async () => {
  const endings = new Set();
  for (let seed = 1; seed <= 500; seed++) {
    const { status } = await simulate(seed).catch((cause) => {
      throw new Error(`Replay it with: node tests/simulation/run.ts 1 ${seed}`, { cause });
    });
    endings.add(status);
  }
  expect([...endings].sort()).toEqual(["complete", "failed", "waiting"]);
});

test("a seed gives the same journal every time", async () => {
  for (const seed of [3, 6, 11]) expect((await simulate(seed)).journal).toEqual((await simulate(seed)).journal);
});

test.each([
  [
    "lands a batch of several although it fails",
    /if \(failure\) return yield\* refuseBatch/,
    "if (failure && tasks.length === 1) return yield* refuseBatch",
  ],
  [
    "checks a batch's first commit and lands its last",
    /const commit = batch\.commits\.at\(-1\)/,
    "const commit = batch.commits.at(0)",
  ],
  ["forgets the earlier versions of a check", /, line\.earlier\)/, ")"],
])("it finds a landing rule that %s", (_, rule, bug) => {
  const root = path.resolve(import.meta.dirname, "../..");
  const copy = scratchFolder({ "package.json": '{ "type": "module" }' });
  for (const folder of ["src", "tests/simulation", "tests/support"])
    fs.cpSync(path.join(root, folder), path.join(copy, folder), { recursive: true });
  fs.symlinkSync(path.join(root, "node_modules"), path.join(copy, "node_modules"));
  const file = path.join(copy, "src/core/landing.ts");
  const source = fs.readFileSync(file, "utf8");
  expect(source).toMatch(rule);
  fs.writeFileSync(file, source.replace(rule, bug));

  const { status, stderr } = spawnSync(process.execPath, ["tests/simulation/run.ts", "10000"], {
    cwd: copy,
    encoding: "utf8",
  });
  expect(stderr).toMatch(/^Seed \d+ fails: .*landed/m);
  expect(status).toBe(1);
});
