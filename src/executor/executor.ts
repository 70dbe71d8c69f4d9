import type { Activity, TeamTool, ToolRequest, ToolResult, Turn } from "../agents/driver.ts";
import type { Sight } from "../core/browsing.ts";
import type { Placement } from "../core/change.ts";
import type { JobOf } from "../core/jobs.ts";
import type { Outcome } from "../core/outcomes.ts";
import type { Player, Repo } from "../core/plan.ts";

/** The jobs that need a workspace, and so may run on another machine. */
export type Work = JobOf<"turn" | "snapshot" | "check">;

export interface Executor {
  /** A member's jobs run in the order given. It rejects only if the job could not be carried out at all. */
  run(job: Work, signal: AbortSignal): Promise<Outcome>;
  /** A hint: the member will soon have a turn there, so its workspace and agent can be got ready. */
  expect(member: string, placement: Placement): void;
  /** A hint: the member, who is at work, will go straight on to another conversation in the same workspace. */
  expectMore?(member: string): void;
  /** A hint: the member has no task, so its agent and workspace can be given up. At once, if it is `gone` or its workspace is wanted. */
  rest(member: string, gone: boolean): void;
  /** A hint: this many members that are not yet known will soon work at the commit. */
  warm(repo: string, commit: string, count: number): void;
  /** Ends every agent and saves all work. Gives the members that had to be forced. */
  close(): Promise<string[]>;
}

/** What it takes to play a member. It stays the same for as long as a session may. */
export interface Casting {
  member: string;
  role: string;
  player: Player;
  /** Names the conversation, among the member's. */
  conversation: string;
  instructions: string;
  tools?: string[];
  disallowedTools?: string[];
  teamTools: Omit<TeamTool, "call">[];
  /** It also gets the browser tool, which runs beside its workspace. */
  browser?: boolean;
  /** Folders of its skills. */
  readable: string[];
  /** It stands for this member on this machine, in every later call. */
  token: string;
}

export type Orders = Casting & Pick<Turn, "task" | "brief" | "rebrief" | "news"> & Pick<Repo, "app">;

/** What a member's browser did. `png` is in base64. */
export type Seen = Exclude<Sight, { screenshot: unknown }> | { png: string; caption: string; url: string };

/** The conductor, as whoever runs a turn sees it. All that passes is plain data. */
export interface Host {
  /** Where agents in other processes reach the team tools. */
  url: string;
  /** For the turn that the member is expected to have next. */
  casting(member: string): Promise<Casting>;
  /** From now on the member's token acts for this turn. Absent if the turn is no longer wanted. */
  openTurn(job: string): Promise<Orders | undefined>;
  call(token: string, tool: string, input: unknown): Promise<ToolResult>;
  takeMail(token: string): Promise<string | undefined>;
  /** Gives a function that stops listening. */
  onMail(token: string, listener: () => void): () => void;
  brief(token: string): Promise<string>;
  /** `writes` are from the workspace's top. */
  permit(token: string, request: ToolRequest): ReturnType<Turn["permit"]>;
  observe(token: string, activity: Activity | { kind: "seen"; seen: Seen }): void;
}

/** Masks secrets in what a command or an agent printed. */
export function maskOutcome(outcome: Outcome, redact: (text: string) => string): Outcome {
  if ("output" in outcome) {
    const { output, tests } = outcome;
    return {
      ...outcome,
      output: redact(output),
      ...(tests && { tests: { ...tests, failed: tests.failed.map(redact) } }),
    };
  }
  if ("todos" in outcome) return { ...outcome, todos: outcome.todos.map(redact) };
  return "error" in outcome ? { ...outcome, error: redact(outcome.error) } : outcome;
}
