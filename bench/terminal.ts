import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import type { Env } from "../src/env.ts";
import { planTeam } from "../src/planning/plan-team.ts";
import { conductTeam } from "../src/team/conduct.ts";
import { createTeam } from "../src/team/create.ts";
import type { TeamFolder } from "../src/team/folders.ts";
import { operate } from "../src/team/operate.ts";
import { transcriptFile } from "../src/team/transcripts.ts";
import { Feed } from "../src/terminal/feed.ts";
import { Screen } from "../src/terminal/screen.ts";
import { painter } from "../src/text/output.ts";
import type { Figure } from "./support/figure.ts";

const MEMBERS = 64;
const TASKS = 2000;
const [COLUMNS, ROWS] = [160, 50];
const KEYS = { enter: "\r", down: "\x1b[1;2B", tasks: "\x14", pageUp: "\x1b[5~", pageDown: "\x1b[6~" };

/**
 * The live view of a real team whose members are open seats. Times end when the frame's lines are made: comparing them
 * with the last frame and writing them to a terminal are left out.
 */
export async function measure(): Promise<Figure[]> {
  const root = realpathSync(mkdtempSync(path.join(tmpdir(), "terminal-")));
  const env = { PATH: process.env.PATH, HOME: root, ROPETEAM_HOME: path.join(root, "state") };
  const stop = new AbortController();
  let conducting: Promise<unknown> | undefined;
  try {
    const folder = await createLargeTeam(path.join(root, "project"), env);
    await new Promise<void>((resolve, reject) => {
      conducting = conductTeam(folder, {
        env,
        signal: stop.signal,
        onStep: (_, state) => void (state.working.size === MEMBERS && resolve()),
      }).then(() => reject(new Error("The team ended before all its members were at work.")), reject);
    });
    return await measureView(folder);
  } finally {
    stop.abort();
    await conducting;
    rmSync(root, { recursive: true, force: true });
  }
}

async function createLargeTeam(cwd: string, env: Env): Promise<TeamFolder> {
  const tasks = Array.from({ length: TASKS }, (_, n) => ({
    id: `t${n}`,
    role: "engineer",
    member: `m${n % MEMBERS}`,
    do: `Do part ${n}.`,
    after: n < MEMBERS ? [] : [`t${n - MEMBERS}`],
  }));
  mkdirSync(cwd);
  writeFileSync(path.join(cwd, "large.yaml"), JSON.stringify({ tasks }));
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
  for (const args of ["init -q", "add .", "commit -qm Start"])
    execFileSync("git", [...identity, ...args.split(" ")], { cwd, env });
  const request = { goal: "Be large.", preset: "./large.yaml", agent: "seat", maxAgents: MEMBERS, sandbox: false };
  return createTeam(await planTeam({ cwd, env, ...request }), env);
}

async function measureView(folder: TeamFolder): Promise<Figure[]> {
  const said = {
    at: 0,
    kind: "tool-ended",
    id: "1",
    failed: false,
    output: "A line of a tool's output, 漢字.\n".repeat(60),
  };
  appendFileSync(transcriptFile(folder, "m0"), `${JSON.stringify(said)}\n`.repeat(1000));
  let onChange = (): void => {};
  const opened = performance.now();
  const feed = new Feed(folder, () => onChange());
  const screen = new Screen({
    source: feed,
    paint: painter({ isTTY: true, hasColors: () => true } as NodeJS.WriteStream),
    height: () => ROWS,
    redraw() {},
    leave() {},
    operate: (tool, input) => operate(folder, tool, input),
  });
  const frame = (): string => screen.render(COLUMNS).join("\n");
  frame();
  const open = performance.now() - opened;

  const changeUntil = (holds: () => boolean): Promise<void> =>
    new Promise((resolve) => {
      onChange = () => void (holds() && resolve());
    });
  const press = (key: string): number => {
    const start = performance.now();
    screen.handleInput(key);
    frame();
    return performance.now() - start;
  };
  const repeat = (key: string): number => median(Array.from({ length: 31 }, () => press(key)));
  try {
    const delays: number[] = [];
    for (let n = 0; n < 15; n++) {
      const start = performance.now();
      const shown = changeUntil(() => frame().includes(`news ${n}.`));
      await Promise.all([shown, operate(folder, "send_message", { to: "m0", text: `news ${n}.` })]);
      delays.push(performance.now() - start);
    }
    const conversation = press(KEYS.enter);
    if (!frame().includes("漢字")) throw new Error("The conversation was not drawn.");
    const scroll = repeat(KEYS.pageUp);
    press(KEYS.tasks);
    const page = repeat(KEYS.pageDown);
    press(KEYS.tasks);
    const times: [string, number, number][] = [
      [`open on ${MEMBERS} members and 2,000 tasks`, open, 500],
      ["send a message, and see it", median(delays), 150],
      ["select a member", repeat(KEYS.down), 16],
      ["page through the tasks", page, 16],
      ["open a 2 MB conversation", conversation, 150],
      ["scroll it", scroll, 16],
    ];
    return times.map(([name, ms, most]) => ({
      measure: `Terminal view: ${name}`,
      value: Number(ms.toFixed(1)),
      unit: "ms",
      target: `under ${most}`,
    }));
  } finally {
    feed.close();
  }
}

function median(values: number[]): number {
  return values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)] ?? 0;
}
