import type { Driver } from "../agents/driver.ts";
import type { Limits } from "../core/plan.ts";
import type { Sandbox } from "../workspace/sandbox.ts";
import type { Site } from "../workspace/site.ts";

/** What a team has on the machine that runs its work. */
export interface Machine {
  team: string;
  limits: Limits;
  /** The team's folder here. */
  dir: string;
  /** Ropeteam's state folders and the user's git folders, which agents must not read. */
  hidden: string[];
  /** A folder for `PATH`, with `ropeteam` in it. */
  bin: string;
  site(repo: string): Site;
  sandbox: Sandbox;
  userEnv: Record<string, string | undefined>;
  /** Without secrets. */
  env: Record<string, string>;
  driver(agent: string): Promise<Driver>;
}
