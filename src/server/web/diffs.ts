// Reads a team's store with git's plumbing, which writes nothing and so needs no lock.
import path from "node:path";
import { z } from "zod";
import { MAXIMUM } from "../../core/plan.ts";
import type { Env } from "../../env.ts";
import type { TeamFolder } from "../../team/folders.ts";
import { configured, fields, type GitResult, gitEnvironment, gitIn } from "../../workspace/git.ts";
import { EVERY_PATH } from "../../workspace/store.ts";
import type { ChangedFile } from "./protocol.ts";

const commit = z.string().regex(/^[0-9a-f]{40,64}$/, "must be a whole commit id");

/** `repo` is the repository's position among the team's. */
export const rangeInput = z.object({ repo: z.coerce.number().int().min(0), from: commit, to: commit });

type Range = z.output<typeof rangeInput>;

function diff(folder: TeamFolder, env: Env, range: Range, flags: string[], paths: string[]): Promise<GitResult> {
  const store = path.join(folder.dir, `repo-${range.repo}`, "store.git");
  const settings = ["--literal-pathspecs", ...configured(`core.bigFileThreshold=${MAXIMUM.fileBytes}`)];
  const git = gitIn(folder.dir, { ...gitEnvironment(env), GIT_DIR: store }, settings);
  return git(["diff-tree", ...EVERY_PATH, ...flags, range.from, range.to, "--", ...paths]);
}

export async function changedFiles(folder: TeamFolder, env: Env, range: Range): Promise<ChangedFile[]> {
  return fields(await diff(folder, env, range, ["-z", "--numstat"], [])).map((row) => {
    const [added, removed, ...name] = row.split("\t");
    return { path: name.join("\t"), ...(added !== "-" && { added: Number(added), removed: Number(removed) }) };
  });
}

export async function patchOf(folder: TeamFolder, env: Env, range: Range, file: string): Promise<string> {
  return (await diff(folder, env, range, ["--patch"], [file])).text;
}
