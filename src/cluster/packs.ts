// Commits and LFS files as streams of bytes, so that a repository of any size travels in little memory.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdir, rename, writeFile } from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";
import { filesUnder } from "../workspace/disk.ts";
import { gitEnvironment } from "../workspace/git.ts";
import { configEnvironment } from "../workspace/git-settings.ts";
import type { Store } from "../workspace/store.ts";
import type { Bytes } from "./connection.ts";

const LARGE_FILE_ID = /^[0-9a-f]{64}$/;

/** All that `commits` need and `has` lack. What a partial clone never fetched is left out. */
export async function* pack(store: Store, commits: string[], has: string[]): Bytes {
  const args = ["pack-objects", "--revs", "--stdout", "-q", "--delta-base-offset", "--missing=allow-any"];
  const { child, ended } = startGit(store, args);
  child.stdin.end([...commits, ...has.map((commit) => `^${commit}`), ""].join("\n"));
  yield* child.stdout;
  await ended;
}

/** A commit under `refs/kept` is whole. A repository's history stays one pack, and each later change goes loose. */
export async function unpack(store: Store, bytes: Bytes, commits: string[], size: "history" | "change"): Promise<void> {
  const { child, ended } = startGit(store, size === "history" ? ["index-pack", "--stdin"] : ["unpack-objects", "-q"]);
  child.stdout.resume();
  try {
    for await (const chunk of bytes) await new Promise((written) => child.stdin.write(chunk, written));
  } finally {
    child.stdin.end();
  }
  await ended;
  await Promise.all(commits.map((commit) => store.keep(commit)));
}

function startGit(store: Store, args: string[]): { child: ChildProcessWithoutNullStreams; ended: Promise<void> } {
  const durably = configEnvironment([
    ["core.fsync", "objects"],
    ["core.fsyncMethod", "batch"],
  ]);
  const child = spawn("git", args, { env: { ...gitEnvironment(process.env), ...durably, GIT_DIR: store.dir } });
  // The exit code tells why git stopped reading.
  child.stdin.on("error", () => {});
  const ended = Promise.all([once(child, "close"), text(child.stderr)]).then(([[code], error]) => {
    if (code !== 0) throw new Error(`git ${args[0]} failed: ${error.trim()}`);
  });
  ended.catch(() => {});
  return { child, ended };
}

export function largeFile(store: Store, id: string): string {
  if (!LARGE_FILE_ID.test(id)) throw new Error(`"${id}" does not name an LFS file.`);
  return path.join(store.dir, "lfs/objects", id.slice(0, 2), id.slice(2, 4), id);
}

export async function largeFilesIn(store: Store): Promise<string[]> {
  return (await filesUnder(path.join(store.dir, "lfs/objects"))).map((file) => path.basename(file));
}

export async function keepLargeFile(store: Store, id: string, bytes: Bytes): Promise<void> {
  const [draft, file] = [path.join(store.dir, "scratch", randomUUID()), largeFile(store, id)];
  const hash = createHash("sha256");
  async function* hashed(): Bytes {
    for await (const chunk of bytes) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await writeFile(draft, hashed(), { flush: true });
  if (hash.digest("hex") !== id) throw new Error(`The LFS file ${id} did not arrive whole.`);
  await mkdir(path.dirname(file), { recursive: true });
  await rename(draft, file);
}
