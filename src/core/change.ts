import type { Signal } from "./plan.ts";

/** One path of a diff. A rename is a deletion and an addition. */
export interface Change {
  path: string;
  kind: "added" | "edited" | "deleted";
  /** The mode and object id afterwards. Equal strings mean equal files. */
  content: string;
  test: boolean;
  /** It could weaken a gate: an existing test, or something that decides what a check runs. */
  guarded: boolean;
  /** A lockfile, or a manifest in which only dependencies changed. */
  dependencies: boolean;
}

/** A workspace's files as one commit on top of the task's base. */
export interface Snapshot {
  commit: string;
  tree: string;
  /** Names the patch itself, whatever it was applied to. */
  patch: string;
  changes: Change[];
  /** Changed paths that were left out, because the role may not land them. */
  dropped: string[];
  /** Files and folders that were left out, and not saved, because the change would be too large with them. */
  excess?: string[];
  /** The workspace had been deleted, so these are its last saved files, and not what the member reported on. */
  rebuilt?: boolean;
  /** Paths to which the change adds conflict markers. */
  markers: string[];
  /** Lines that the change adds with TODO or FIXME and no reference to an issue, as `path: text`. */
  todos: string[];
  signals: Signal[];
}

/** Paths to take from other commits, by path. A path that the commit lacks is removed. */
export type Overlay = Record<string, string>;

/** Where a workspace should stand. A workspace already at `id` is left as it is, uncommitted work included. */
export interface Placement {
  id: string;
  repo: string;
  /** What the member sees as HEAD. */
  head: string;
  /** A commit whose files the working tree gets, when they differ from HEAD's: earlier work, or a conflict. */
  files?: string;
}

export interface CommandResult {
  /** `failed` is a non-zero exit. `broken` could not be set up or started, or died of a signal. */
  ending: "passed" | "failed" | "timed-out" | "broken";
  exitCode?: number;
  /** Both streams, cut in the middle to the stated limit. */
  output: string;
  ms: number;
  /** From JUnit XML, TAP or a well-known runner's own output. */
  tests?: { failed: string[]; passed: number };
  /** The percentage of lines covered, if the output shows it. */
  coverage?: number;
}
