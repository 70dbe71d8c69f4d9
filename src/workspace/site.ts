import type { CommandResult, Overlay, Placement, Snapshot } from "../core/change.ts";
import type { Store } from "./store.ts";

/** A member's working copy. */
export interface Workspace {
  dir: string;
  /** Its own temporary folder. */
  tmp: string;
  /** `PORT` and the like, and what set-up made active, such as a virtual environment on `PATH`. */
  env: Record<string, string>;
  /** Paths in the state folder that programs in the workspace must read, such as the store's objects. */
  readable: string[];
  /** The download caches that programs in it may write. */
  writable: string[];
}

export interface SnapshotRequest {
  member: string;
  /** The new commit's parent. */
  base: string;
  message: string;
  /** The commands of the task's checks, to tell which files decide what they run. */
  commands: string[];
  /** Changes to other paths are left out. */
  keep?: (path: string) => boolean;
}

export interface RunRequest {
  commit: string;
  overlay?: Overlay;
  /** A manifest in the overlay gives only what decides how checks run: the commit keeps its dependencies. */
  keepDependencies?: boolean;
  command: string;
  /** It may use the user's hook scripts for Claude Code. */
  hook?: boolean;
  stdin?: string;
  env?: Record<string, string>;
  timeoutMs: number;
}

/** One task's part of a batch. */
export interface Landing {
  /** Absent when only `amend` changes anything. */
  commit?: string;
  message: string;
  /**
   * An outside commit that the result must descend from. `commit` is then that commit, or work made on its merge.
   * Without it the task becomes one commit with one parent.
   */
  merges?: string;
  /** Gives files to write into the merged tree, by path. */
  amend?: (read: (path: string) => Promise<string | undefined>) => Promise<Record<string, string>>;
}

/** A landing that changes nothing gives the commit before it. */
export type Built = { commit: string; tree: string } | { conflicts: string[] };

/** All that a team does with one repository. It never changes the user's checkout, apart from `publish`. */
export interface Site {
  /** For carrying commits between machines. */
  store: Store;
  /** The user's own git folders. No program may read them: a remote's address can hold a token. */
  gitFolders: string[];
  /** Gives the team's first commit: the base, with the user's uncommitted files if the plan says so. Safe to repeat. */
  start(): Promise<{ commit: string; tree: string }>;
  /**
   * Gives the member's workspace at the placement, set up. Whatever it held before is first saved under a ref. A failed
   * set-up rejects with its output, and leaves the files in place.
   */
  place(member: string, placement: Placement, signal: AbortSignal): Promise<Workspace>;
  /** Gets spare workspaces ready in the background, so that `place` has little left to do. */
  warm(commit: string, count: number): void;
  snapshot(request: SnapshotRequest): Promise<Snapshot>;
  /** Saves the member's work under a ref, if there is any, and gives that commit. */
  save(member: string): Promise<string | undefined>;
  /** Saves the member's work and returns its workspace to the pool. */
  release(member: string): Promise<void>;
  /** Saves all work and removes the workspaces. Gives those that stay, since they hold more than can be saved. */
  removeWorkspaces(): Promise<string[]>;
  /** Runs a command in the sandbox, on a clean copy with set-up done. It waits while the machine is full. */
  run(request: RunRequest, signal: AbortSignal): Promise<CommandResult>;
  /** Stacks the landings on `tip`, in order, leaving out those that conflict. Lockfile conflicts are regenerated. */
  build(tip: string, landings: Landing[], signal: AbortSignal): Promise<Built[]>;
  /**
   * Merges `staged` onto `tip` to give `head`, then `work` onto that to give `files`. Conflicts stay in the files, with
   * markers.
   */
  rebase(tip: string, staged: string[], work?: string): Promise<{ head: string; files?: string; conflicts: string[] }>;
  /**
   * Moves the team branch in the user's repository by compare-and-swap, or makes it again if it was deleted. Safe to
   * repeat. Gives where it now stands.
   */
  publish(from: string | undefined, to: string): Promise<string | undefined>;
  /** Brings a revision of the user's repository into the store, and gives its commit. */
  fetch(revision: string): Promise<string>;
  treeOf(commit: string): Promise<string>;
  diff(from: string, to: string): Promise<string>;
  /** Saves all work and waits for what runs in the background. */
  close(): Promise<void>;
}
