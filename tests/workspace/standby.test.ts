import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { gitThrough } from "../../src/workspace/git.ts";
import { Standby } from "../../src/workspace/standby.ts";

const AWKWARD = 'it\'s "$HOME" `id` \\ *\n; é';

/** Git with `count` shells waiting for it. */
async function withShells(count: number) {
  const cwd = realpathSync(mkdtempSync(path.join(os.tmpdir(), "stand'by ")));
  const env = { PATH: process.env.PATH, HOME: cwd, DROPPED: randomUUID() };
  const standby = new Standby(env);
  onTestFinished(() => standby.close().then(() => rmSync(cwd, { recursive: true, force: true })));
  const git = gitThrough(standby.start, cwd);
  await git(["init", "-q"]);
  await vi.waitFor(() => expect(shells().length).toBeGreaterThanOrEqual(count), 30_000);
  return { cwd, git, standby };
}

function shells() {
  const listed = execFileSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" });
  return [...listed.matchAll(new RegExp(`^ *(\\d+) +${process.pid} /bin/sh -s$`, "gm"))].map(([, id]) => Number(id));
}

test("a waiting shell becomes git, with its folder, words and variables unchanged", async () => {
  const { cwd, git } = await withShells(1);
  const waiting = shells();
  const show = 'alias.show-all=!printf "%s\\0" "$PPID" "$PWD" "$ADDED" "$DROPPED"';
  const { text } = await git(["-c", show, "show-all", AWKWARD], { env: { ADDED: AWKWARD, DROPPED: undefined } });
  const [id, ...seen] = text.split("\0");
  expect(waiting).toContain(Number(id));
  expect(seen).toEqual([cwd, AWKWARD, "", AWKWARD, ""]);
});

test("bytes, exit codes and errors pass through", async () => {
  const { cwd, git } = await withShells(6);
  const input = Buffer.from(Array.from({ length: 1_000_000 }, (_, n) => n % 256));
  const { text: id } = await git(["hash-object", "-w", "--stdin"], { input });
  expect((await git(["cat-file", "blob", id])).stdout.equals(input)).toBe(true);
  expect((await git(["config", "no.such"], { input, allow: [1] })).code).toBe(1);
  await expect(git(["cat-file", "blob", "missing"])).rejects.toThrow(/git cat-file failed: .*missing/);
  await expect(git(["config", "a.b", "c\0d"])).rejects.toThrow(/null bytes/);
  rmSync(cwd, { recursive: true });
  await expect(git(["status"])).rejects.toThrow(/moved or deleted/);
});

test("git runs on when the shells were killed, and closing leaves none", async () => {
  const { git, standby } = await withShells(8);
  for (const id of shells()) {
    process.kill(id, "SIGKILL");
    await vi.waitFor(() => expect(() => process.kill(id, 0)).toThrow("ESRCH"), 30_000);
  }
  await git(["status"]);
  await vi.waitFor(() => expect(shells()).not.toEqual([]), 30_000);
  await standby.close();
  expect(shells()).toEqual([]);
});
