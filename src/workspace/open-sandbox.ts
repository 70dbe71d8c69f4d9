import { existsSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { refuse } from "../core/refusal.ts";
import { launchInBubblewrap } from "./bubblewrap.ts";
import { launchTracked, type Program } from "./launch.ts";
import { type PathRule, pathRules, rulesAllow } from "./path-rules.ts";
import type { Running, Sandbox } from "./sandbox.ts";
import { launchInSeatbelt } from "./seatbelt.ts";

const UNCONFINED: Sandbox = { kind: "none", launch: launchTracked, allows: () => true };

/** This machine's sandbox, tried once. If not `enabled`, one that confines nothing but still ends what it starts. */
export async function openSandbox(enabled: boolean): Promise<Sandbox> {
  if (!enabled) return UNCONFINED;
  const found = await findSandbox();
  if (typeof found !== "string") return found;
  return refuse(`${found} Or pass --no-sandbox, to let agents and checks read and write all that you can.`);
}

/** Why this machine has no working sandbox, and the remedy. */
export async function sandboxProblem(): Promise<string | undefined> {
  const found = await findSandbox();
  return typeof found === "string" ? found : undefined;
}

async function findSandbox(): Promise<Sandbox | string> {
  if (process.platform === "darwin") {
    return tryOut(confining("seatbelt", launchInSeatbelt), "It cannot start inside another sandbox: use a terminal.");
  }
  if (process.platform !== "linux") return `There is no sandbox for ${process.platform}. Use Linux, macOS or WSL 2.`;
  // Looked up here, because a launch's own PATH has folders that agents can write.
  const bwrap = (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => path.join(folder, "bwrap"))
    .find((file) => path.isAbsolute(file) && existsSync(file));
  if (!bwrap)
    return "The sandbox needs bubblewrap, and bwrap is not on PATH. Install it: `sudo apt install bubblewrap`.";
  return tryOut(
    confining("bubblewrap", (program, rules) => launchInBubblewrap(bwrap, program, rules)),
    "It needs user namespaces: allow them for bwrap in AppArmor (Ubuntu 24.04 and later) or in the container's settings.",
  );
}

function confining(kind: Sandbox["kind"], launch: (program: Program, rules: PathRule[]) => Running): Sandbox {
  return {
    kind,
    launch: ({ confinement, ...program }) => launch(program, pathRules(confinement, process.env)),
    allows: (confinement, access, file) => rulesAllow(pathRules(confinement, process.env), access, file),
  };
}

async function tryOut(sandbox: Sandbox, remedy: string): Promise<Sandbox | string> {
  const confinement = { writable: [], readable: [], hidden: [] };
  const { child, exited } = sandbox.launch({ command: "/bin/sh", args: ["-c", ":"], cwd: "/", env: {}, confinement });
  const [{ code, signal }, error] = await Promise.all([exited, text(child.stderr)]);
  // That says nothing about the sandbox, so the user must not be advised to go without it.
  if (signal === "SIGKILL") throw new Error("Something killed the sandbox as it started. Try again.");
  return code === 0
    ? sandbox
    : `The sandbox (${sandbox.kind}) does not start: ${error.trim() || "no output"}. ${remedy}`;
}
