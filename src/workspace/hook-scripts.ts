import os from "node:os";
import path from "node:path";
import type { Env } from "../env.ts";
import { fields, userGit } from "./git.ts";
import { resolveLinks } from "./path-rules.ts";
import { contains } from "./private-paths.ts";

/** Where the scripts of Claude Code's hooks are kept, outside any commit. */
export interface HookScripts {
  /** A hook may read these, though what is around them is hidden. */
  folders: string[];
  /** The checkout's scripts and folders that git does not track, from its root. */
  untracked(): Promise<string[]>;
}

const IN_PROJECT = ".claude/hooks";

export function hookScripts(checkout: string | undefined, env: Env): HookScripts {
  const homes = [path.join(env.HOME || os.homedir(), ".claude"), env.CLAUDE_CONFIG_DIR];
  const own = checkout && path.join(checkout, IN_PROJECT);
  return {
    folders: [
      ...homes.flatMap((home) => (home ? [path.join(home, "hooks")] : [])),
      // A repository could otherwise open any folder, by committing a link to it.
      ...(own && resolveLinks(own) === own ? [own] : []),
    ],
    async untracked() {
      if (!checkout) return [];
      const listed = await userGit(checkout, env)(["ls-files", "-zo", "--directory", "--", IN_PROJECT]);
      return fields(listed)
        .map((name) => name.replace(/\/$/, ""))
        .filter((name) => contains(IN_PROJECT, name));
    },
  };
}
