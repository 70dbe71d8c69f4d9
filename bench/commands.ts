// Each command as a user or a member calls it, on a small team and a large one. It needs the build.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { post } from "../src/server/client.ts";
import { readAddress } from "../src/team/address.ts";
import { conductTeam } from "../src/team/conduct.ts";
import { askConductor } from "../src/team/operate.ts";
import type { Figure } from "./support/figure.ts";
import { median } from "./support/figure.ts";
import { type Project, round, withProject } from "./support/project.ts";

const BIN = path.join(import.meta.dirname, "../bin/ropeteam.js");
const RUNS = 15;

export async function measure(): Promise<Figure[]> {
  return [
    ...(await withProject({}, (project) => commands(project, 8))),
    ...(await withProject({}, (project) => commands(project, 2000))),
  ];
}

async function timed(act: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await act();
  return performance.now() - began;
}

async function commands({ cwd, env, team }: Project, count: number): Promise<Figure[]> {
  const tasks = Array.from({ length: count }, (_, index) => ({ id: `t${index}`, member: `m${index % 4}` }));
  const folder = await team(tasks, { agent: "seat" });
  const stop = new AbortController();
  const conducting = conductTeam(folder, { env, signal: stop.signal });
  try {
    const { text } = JSON.parse((await askConductor(folder, "/seat", { member: "m0" })) ?? "{}");
    const script = readFileSync(/Call one with: '([^']+)'/.exec(text)?.[1] ?? "", "utf8");
    const member = Object.fromEntries(
      [...script.matchAll(/(ROPETEAM_\w+)='(.*)'/g)].map(([, name, value]) => [name, value]),
    );
    const node = (args: string[], more = {}): Promise<unknown> =>
      promisify(execFile)(process.execPath, args, { cwd, env: { ...env, ...more }, maxBuffer: 2 ** 30 });
    const cases: [string, string[], object?][] = [
      ["status", ["status"]],
      ["tool, as a member", ["tool", "add_note", '{"text":"Noted."}'], member],
      ["status --json", ["status", "--json"]],
      ["status --markdown", ["status", "--markdown"]],
      ["list", ["list"]],
      ["log", ["log"]],
      ["cost", ["cost"]],
      ["send", ["send", "bench-1", "m1", "Hello."]],
      ["add", ["add", "bench-1", "More."]],
      ["run --dry-run", ["run", "Work.", "--agent", "seat", "--preset", "../bench.yaml", "--dry-run"]],
    ];
    const results: Figure[] = [];
    for (const [index, [name, args, more]] of cases.entries()) {
      const [bare, ours]: [number[], number[]] = [[], []];
      for (let run = 0; run < RUNS; run++) {
        bare.push(await timed(() => node(["-e", "0"])));
        ours.push(await timed(() => node([BIN, ...args], more)));
      }
      const target = index < 2 && count < 100 ? "at most 2.5" : undefined;
      results.push({
        measure: `${name}, ${count} tasks (${Math.round(median(ours))} ms), against node -e 0`,
        value: round(median(ours) / median(bare)),
        unit: "×",
        target,
      });
    }
    const address = await readAddress(folder);
    for (const [tool, input] of address
      ? [
          ["send_message", { to: "m1", text: "Hello." }],
          ["list_tasks", {}],
        ]
      : []) {
      const times: number[] = [];
      for (let run = 0; address && run < 100; run++)
        times.push(await timed(() => post(address, "/call", { tool, input })));
      results.push({ measure: `${tool} over HTTP, ${count} tasks`, value: round(median(times)), unit: "ms" });
    }
    return results;
  } finally {
    stop.abort();
    await conducting;
  }
}
