import { findTeam } from "../../team/folders.ts";
import { collectGarbage } from "../../team/gc.ts";
import { listSavedWork } from "../../team/saved.ts";
import { here, indent, painter, print, printJson, table } from "../../text/output.ts";
import { shellQuote } from "../../workspace/shell-quote.ts";

export async function gc(flags: { json?: boolean }): Promise<void> {
  const collected = await collectGarbage(process.env);
  if (flags.json) printJson(collected);
  else print([`Freed ${(collected.freedBytes / 2 ** 20).toFixed(1)} MB.`, ...collected.notes].join("\n"));
}

export async function saved(team: string | undefined, flags: { json?: boolean }): Promise<void> {
  const repos = await listSavedWork(findTeam(here(), team), process.env);
  if (flags.json) return printJson(repos);
  const rows = (cells: string[][]): string => indent(table(painter(process.stdout), cells));
  const parts = repos.flatMap(({ store, commits, workspaces }) => [
    commits.length > 0 &&
      `Saved work, newest first:\n${rows(commits.map(({ commit, member, date, subject }) => [commit.slice(0, 12), member, date.slice(0, 19), subject]))}\n\n` +
        `To put one on a branch:\n  git fetch ${shellQuote(store)} 'refs/saved/*:refs/saved/*'\n  git branch <name> <commit>`,
    workspaces.length > 0 &&
      `Workspaces, which may hold newer files:\n${rows(workspaces.map(({ member, dir }) => [member, dir]))}`,
  ]);
  print(parts.filter(Boolean).join("\n\n") || "No member of this team has left any work.");
}
