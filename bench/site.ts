// The git work between two members, on a small repository and a large one.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { openSandbox } from "../src/workspace/open-sandbox.ts";
import { openSite } from "../src/workspace/open-site.ts";
import type { Landing } from "../src/workspace/site.ts";
import { type Figure, median } from "./support/figure.ts";

export async function measure(): Promise<Figure[]> {
  const [small, large] = [await steps(200), await steps(20_000)];
  const figures = (times: Map<string, number>, size: string): Figure[] =>
    [...times].map(([name, value]) => ({ measure: `${name}, ${size} files`, value, unit: "ms" }));
  const faster = (large.get("git worktree add") ?? 0) / (large.get("place, warmed") ?? Number.NaN);
  return [
    ...figures(small, "200"),
    ...figures(large, "20,000"),
    { measure: "git worktree add ÷ a pooled workspace, 20,000 files", value: faster, unit: "×", target: "at least 10" },
  ];
}

async function steps(count: number): Promise<Map<string, number>> {
  const top = mkdtempSync(path.join(tmpdir(), "bench-site-"));
  const checkout = path.join(top, "repo");
  const env = { PATH: process.env.PATH ?? "", HOME: top };
  const git = (...args: string[]): string => execFileSync("git", args, { cwd: checkout, env, encoding: "utf8" }).trim();
  const { signal } = new AbortController();
  const times = new Map<string, number[]>();

  async function timed<T>(name: string, step: () => T | Promise<T>): Promise<T> {
    const start = performance.now();
    const result = await step();
    times.set(name, [...(times.get(name) ?? []), performance.now() - start]);
    return result;
  }

  for (let n = 0; n < count; n++) {
    mkdirSync(path.join(checkout, `src/${Math.floor(n / 50)}`), { recursive: true });
    writeFileSync(path.join(checkout, `src/${Math.floor(n / 50)}/${n}.js`), `export const n = ${n};\n`.repeat(20));
  }
  git("init", "-q");
  git("add", ".");
  git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "commit", "-qm", "Start");
  git("gc", "-q");
  for (const name of ["a", "b", "c"]) await timed("git worktree add", () => git("worktree", "add", "-q", `../${name}`));

  const base = git("rev-parse", "HEAD");
  const sandbox = await openSandbox(true);
  const repo = { name: ".", base, checks: [], copy: [] };
  const options = { dir: path.join(top, "site"), cacheDir: path.join(top, "cache"), team: "bench", hidden: [] };
  const site = await timed("open", () => openSite({ ...options, checkout, repo, sandbox, env }));
  const place = async (member: string, head: string, id = member): Promise<string> =>
    (await site.place(member, { id, repo: ".", head }, signal)).dir;
  const snapshot = async (member: string, from: string): Promise<Landing> => {
    const { commit } = await site.snapshot({ member, base: from, message: member, commands: ["npm test"] });
    return { commit, message: member };
  };
  const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 100 + count / 20));

  let tip = base;
  let dir = await timed("place, cold", () => place("m0", tip));
  for (let n = 0; n < 15; n++) {
    const from = tip;
    site.warm(from, 1);
    await pause();
    writeFileSync(path.join(dir, `m${n}.js`), `export const m = ${n};\n`);
    await timed("snapshot + build + place", async () => {
      const landing = await timed("snapshot", () => snapshot(`m${n}`, from));
      const [built] = await timed("build", () => site.build(from, [landing], signal));
      if (!built || "conflicts" in built) throw new Error("The landing conflicted.");
      tip = built.commit;
      dir = await timed("place, warmed", () => place(`m${n + 1}`, tip));
    });
    await timed("publish", () => site.publish(n === 0 ? undefined : from, tip));
    await timed("run `true`", () => site.run({ commit: tip, command: "true", timeoutMs: 10_000 }, signal));
    await timed("release", () => site.release(`m${n}`));
  }

  const landings: Landing[] = [];
  for (let n = 0; n < 32; n++) {
    writeFileSync(path.join(await place("batch", tip, `${n}`), `batch${n}.js`), `${n}\n`);
    landings.push(await snapshot("batch", tip));
  }
  await timed("build 32 landings", () => site.build(tip, landings, signal));
  await site.close();
  rmSync(top, { recursive: true, force: true });

  return new Map([...times].map(([name, all]) => [name, median(all)]));
}
