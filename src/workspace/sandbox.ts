import type { ChildProcessWithoutNullStreams } from "node:child_process";

/** What a program may touch. Everything else is read-only, and credential folders are hidden. */
export interface Confinement {
  writable: string[];
  /** Read-only, even inside a hidden or writable folder. The deepest path named decides. */
  readable: string[];
  hidden: string[];
}

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Record<string, string>;
  confinement: Confinement;
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  /** Resolves once the program and all that it started are gone. A program that could not start gives code 127. */
  exited: Promise<{ code: number | null; signal: string | null }>;
  /** Sends SIGTERM, and after `graceMs` kills the program and all that it started. True if it had to be forced. */
  stop(graceMs: number): Promise<boolean>;
}

/** Starts programs. None of them, nor anything that they start, outlives this process. */
export interface Sandbox {
  /** `none` confines nothing. */
  kind: "bubblewrap" | "seatbelt" | "none";
  launch(launch: Launch): Running;
  /** The same limits, for file tools that run in this process. Links are resolved first. */
  allows(confinement: Confinement, access: "read" | "write", file: string): boolean;
}
