import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Env } from "../env.ts";
import { ifMissing } from "../workspace/disk.ts";
import { gitEnvironment, gitIn } from "../workspace/git.ts";
import { foldersIn, siteDirs, type TeamFolder } from "./folders.ts";

/** What a team's members left in one repository. */
export interface SavedWork {
  store: string;
  /** The newest first. */
  commits: { member: string; commit: string; ref: string; date: string; subject: string }[];
  /** After a crash, these may hold files that are newer than any save. */
  workspaces: { member: string; dir: string }[];
}

/** It does without the journal and the project, either of which may be what was lost. */
export function listSavedWork(folder: TeamFolder, env: Env): Promise<SavedWork[]> {
  return Promise.all(
    siteDirs(folder).map(async (site) => {
      const store = path.join(site, "store.git");
      const git = gitIn(site, { ...gitEnvironment(env), GIT_DIR: store });
      const format = "--format=%(refname)%00%(committerdate:iso-local)%00%(subject)";
      const { text } = await git(["for-each-ref", "--sort=-committerdate", format, "refs/saved"]);
      const commits = (text ? text.split("\n") : []).map((line) => {
        const [ref = "", date = "", subject = ""] = line.split("\0");
        const [member = "", commit = ""] = ref.split("/").slice(2);
        return { member, commit, ref, date, subject };
      });
      const workspaces: SavedWork["workspaces"] = [];
      for (const space of foldersIn(path.join(site, "members"))) {
        const { member } = JSON.parse(
          (await readFile(path.join(space, "state.json"), "utf8").catch(ifMissing)) ?? "{}",
        );
        if (member) workspaces.push({ member, dir: path.join(space, "work") });
      }
      return { store, commits, workspaces };
    }),
  );
}
