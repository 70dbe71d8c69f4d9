import { mkdir, mkdtemp, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { loadDriver } from "../agents/drivers.ts";
import { agentProblem } from "../agents/installed.ts";
import { Seats } from "../agents/seats.ts";
import { DEFAULT_LIMITS } from "../core/plan.ts";
import type { Env } from "../env.ts";
import { loadConfig } from "../formats/config.ts";
import { describeRepo } from "../planning/repo.ts";
import { listen } from "../server/listen.ts";
import { serveMcp } from "../server/mcp.ts";
import { inspectCheckout } from "../workspace/checkout.ts";
import { cleanEnvironment, redactSecrets } from "../workspace/environment.ts";
import { openSandbox, sandboxProblem } from "../workspace/open-sandbox.ts";
import type { Place } from "./folders.ts";

export interface Diagnosis {
  subject: string;
  /** `absent` is no problem as long as some other agent works. */
  verdict: "ok" | "absent" | "problem";
  text: string;
}

const AGENTS = ["claude", "codex", "gemini", "opencode", "builtin"];

/** Checks git, the project, the sandbox, and each agent's start inside it. No model is called. */
export async function* examine(place: Place): AsyncGenerator<Diagnosis> {
  yield await attempt("project", () => project(place));
  const problem = await sandboxProblem();
  yield problem
    ? { subject: "sandbox", verdict: "problem", text: problem }
    : await attempt("sandbox", async () => (await openSandbox(true)).kind);
  yield* AGENTS.map(async (agent): Promise<Diagnosis> => {
    const missing = agentProblem({ agent }, place.env);
    if (missing) return { subject: agent, verdict: "absent", text: missing };
    const found = await attempt(agent, () => handshake(agent, !problem, place.env));
    return { ...found, text: redactSecrets(place.env)(found.text) };
  });
}

function attempt(subject: string, check: () => Promise<string>): Promise<Diagnosis> {
  return check().then(
    (text) => ({ subject, verdict: "ok", text }),
    (error: Error) => ({ subject, verdict: "problem", text: error.message }),
  );
}

async function project({ cwd, env }: Place): Promise<string> {
  const checkout = await inspectCheckout(cwd);
  const { repo } = await describeRepo(checkout, loadConfig(checkout.root, env).config, { cwd, env });
  const checks = repo.checks.map(({ command }) => command).join(", ");
  return `git works in ${checkout.root}; ${checks ? `checks: ${checks}` : "no checks are detected, so work would be unchecked"}`;
}

async function handshake(agent: string, confined: boolean, userEnv: Env): Promise<string> {
  const dir = await mkdtemp(path.join(os.tmpdir(), "ropeteam-doctor-"));
  const [cwd, stateDir] = [path.join(dir, "work"), path.join(dir, "state")];
  await Promise.all([mkdir(cwd), mkdir(stateDir)]);
  const { url, close } = await listen((request) => serveMcp([], request));
  try {
    const seat = {
      team: "doctor",
      member: "doctor",
      role: "doctor",
      player: { agent },
      instructions: "",
      teamTools: [],
      endpoint: { url, token: "doctor" },
      cwd,
      stateDir,
      env: { ...cleanEnvironment(userEnv, cwd), TMPDIR: dir },
      userEnv,
      sandbox: await openSandbox(confined),
      confinement: { writable: [dir], readable: [], hidden: [] },
    };
    const driver = await loadDriver(agent, new Seats());
    const session = await driver.start(seat, AbortSignal.timeout(DEFAULT_LIMITS.startup * 1000));
    await session.close(2000);
    return `starts${confined ? " in the sandbox" : ""}, and has a login or key`;
  } finally {
    close();
    await rm(dir, { recursive: true, force: true });
  }
}
