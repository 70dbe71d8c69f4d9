// The built dashboard in Chromium, following a team of 64 members and 2,000 tasks. The rules, the journal, the server
// and the browser are real. The members' turns, git and the checks are simulated, so that they do not set the pace.
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { openStage } from "../scripts/stage.ts";
import { realClock } from "../src/conductor/clock.ts";
import { Conductor, type RunJob } from "../src/conductor/conductor.ts";
import { Journal } from "../src/conductor/journal.ts";
import { planTeam } from "../src/planning/plan-team.ts";
import { createTeam } from "../src/team/create.ts";
import { lockTeam } from "../src/team/lock.ts";

interface Measure {
  measure: string;
  value: number;
  unit: string;
  target?: string;
}

const MEMBERS = 64;
const TASKS = Array.from({ length: 2000 }, (_, n) => ({
  id: `t${n}`,
  role: "engineer",
  member: `m${n % MEMBERS}`,
  do: `Do part ${n}.`,
  after: n < MEMBERS ? [] : [`t${n - MEMBERS}`],
}));
const VIEWS = ["tasks", "graph", "timeline", "members", "receipt", "cost", "overview"];
const SAMPLES = 40;

/** Each turn waits in `turns` until it is called. */
function simulated(conductor: Conductor, turns: (() => void)[]): RunJob {
  return async (job, signal) => {
    if (job.kind === "check") return { ending: "passed", output: "ok\n".repeat(400), ms: 1 };
    if (job.kind === "publish") return { at: job.to };
    const { tip: commit = "", tree = "" } = [...conductor.state.lines.values()][0] ?? {};
    if (job.kind === "build") return job.tasks.map(() => ({ commit, tree }));
    if (job.kind === "rebase") return { head: commit, conflicts: [] };
    if (job.kind === "snapshot")
      return { commit, tree, patch: job.task, changes: [], dropped: [], markers: [], todos: [], signals: [] };
    await new Promise<void>((resolve) => {
      turns.push(resolve);
      signal.addEventListener("abort", () => resolve());
    });
    if (signal.aborted) return { kind: "interrupted" };
    const by = { name: job.member, turn: job.id };
    await conductor.submit({ type: "readMail", by });
    await conductor.submit({ type: "report", report: { status: "DONE", summary: "Did it." }, by });
    return { kind: "ended" };
  };
}

/** Starts to watch. The function that it gives tells when the first frame with `text` had been drawn. */
async function watchFor(page: Page, text: string): Promise<() => Promise<number>> {
  const handle = await page.evaluateHandle((wanted) => {
    const { promise, resolve } = Promise.withResolvers<number>();
    const observer = new MutationObserver(() => {
      if (!document.querySelector(".activity")?.textContent.includes(wanted)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    });
    observer.observe(document.body, { childList: true, subtree: true });
    return { promise };
  }, text);
  return () => handle.evaluate(({ promise }) => promise);
}

function openView(page: Page, view: string): Promise<number> {
  return page.evaluate(async (name) => {
    const began = performance.now();
    location.hash = `#/large/${name}`;
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector(`.tabs [aria-current][href$="${name}"]`));
    await new Promise((drawn) => setTimeout(drawn));
    return performance.now() - began;
  }, view);
}

export const needs = ["chromium"];

export async function measure(): Promise<Measure[]> {
  const { place, url, browser, close } = await openStage(TASKS);
  const results: Measure[] = [];
  const note = (name: string, ms = Number.NaN, target?: string): void =>
    void results.push({
      measure: `Dashboard, 64 members and 2,000 tasks: ${name}`,
      value: Math.round(ms),
      unit: "ms",
      target,
    });
  try {
    const request = {
      goal: "Be large",
      name: "large",
      preset: "checkout",
      test: "true",
      agent: "seat",
      sandbox: false,
    };
    const folder = await createTeam(await planTeam({ ...place, ...request, maxAgents: MEMBERS }), place.env);
    const [unlock, journal] = [lockTeam(folder), Journal.open(folder.journal)];
    const conductor = new Conductor(journal.load(), (steps) => journal.append(steps), realClock);
    const turns: (() => void)[] = [];
    await conductor.start(simulated(conductor, turns));
    for (; conductor.state.unfinished > TASKS.length / 2; await sleep(5)) for (const end of turns.splice(0)) end();

    const pace = setInterval(() => turns.shift()?.(), 200);
    try {
      const page = await browser.newPage();
      const began = performance.now();
      await page.goto(`${url}#/large`);
      await page.locator(".activity").waitFor();
      note("first load", performance.now() - began);

      const delays: number[] = [];
      for (let n = 0; n < SAMPLES; n++, await sleep(70)) {
        const text = `Sample ${n}.`;
        const shown = await watchFor(page, text);
        const sent = Date.now();
        await conductor.submit({ type: "sendMessage", to: "m0", text, by: { name: "user" } });
        delays.push((await shown()) - sent);
      }
      delays.sort((one, other) => one - other);
      note("from an event to its frame, median", delays[SAMPLES / 2], "≤ 100");
      note("from an event to its frame, 95th percentile", delays[SAMPLES * 0.95 - 1]);
      const openings: number[] = [];
      for (const view of VIEWS) openings.push(await openView(page, view));
      note("slowest view to open", Math.max(...openings), "≤ 250");
    } finally {
      clearInterval(pace);
      await conductor.stop();
      journal.close();
      unlock?.();
    }
    return results;
  } finally {
    await close();
  }
}
