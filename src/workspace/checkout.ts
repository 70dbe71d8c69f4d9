import { branchOf } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { fields, type Git, gitEnvironment, gitIn, userGit } from "./git.ts";

export interface Checkout {
  root: string;
  head: string;
  /** Absent on a detached HEAD. */
  branch?: string;
  /** A local branch, or `origin/<name>` when there is no local one. */
  defaultBranch?: string;
  /** The files of HEAD. */
  files: string[];
  /** Changed, staged and untracked files. */
  uncommitted: string[];
}

/** The first version whose `merge-tree` merges without a checkout. */
const OLDEST_GIT = "2.38";

/** Describes the repository around `cwd`, and changes nothing in it. */
export async function inspectCheckout(cwd: string): Promise<Checkout> {
  const [, top] = await Promise.all([
    requireGit(),
    userGit(cwd)(["rev-parse", "--show-toplevel"], { allow: [128] }).catch(() => undefined),
  ]);
  if (top?.code !== 0) {
    if (top && !/not a git repository/i.test(top.stderr)) refuse(`Git cannot work in ${cwd}: ${top.stderr}`);
    refuse(`${cwd} is not a git repository. Go to your project's folder, or run "git init" and make a commit.`);
  }
  const root = top.text;
  const git = userGit(root);
  const [head, branch, defaultBranch, files, status] = await Promise.all([
    findCommit(git, "HEAD"),
    git(["symbolic-ref", "-q", "HEAD"], { allow: [1] }),
    findDefaultBranch(git),
    git(["ls-tree", "-rz", "--name-only", "HEAD"], { allow: [128] }),
    git(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"]),
  ]);
  return {
    root,
    head: head ?? refuse(`${root} has no commits. A team starts from HEAD, so commit your files first.`),
    branch: branch.text.replace("refs/heads/", "") || undefined,
    defaultBranch,
    files: fields(files),
    uncommitted: [...new Set(fields(status).map((line) => line.slice(3)))],
  };
}

async function requireGit(): Promise<void> {
  const { text } = await userGit("/")(["--version"]).catch(() =>
    refuse(`Git was not found. Install git ${OLDEST_GIT} or newer, and put it on your PATH.`),
  );
  const version = /\d+\.\d+/.exec(text)?.[0] ?? "0";
  if (version.localeCompare(OLDEST_GIT, "en", { numeric: true }) < 0)
    refuse(`Git ${version} is too old. Install git ${OLDEST_GIT} or newer.`);
}

async function findDefaultBranch(git: Git): Promise<string | undefined> {
  const remote = await git(["symbolic-ref", "-q", "refs/remotes/origin/HEAD"], { allow: [1, 128] });
  const names = remote.text ? [remote.text.replace("refs/remotes/origin/", "")] : ["main", "master", "trunk"];
  const refs = names.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/origin/${name}`]);
  const found = (await git(["for-each-ref", "--format=%(refname)", ...refs])).text.split("\n");
  return refs.find((ref) => found.includes(ref))?.replace(/^refs\/\w+\//, "");
}

async function findCommit(git: Git, revision: string): Promise<string | undefined> {
  const args = ["rev-parse", "-q", "--verify", "--end-of-options", `${revision}^{commit}`];
  const { code, text } = await git(args, { allow: [1, 128] });
  return code === 0 && !text.startsWith("^") ? text : undefined;
}

export async function resolveRevision(root: string, revision: string): Promise<string> {
  return (
    (await findCommit(userGit(root), revision)) ??
    refuse(`"${revision}" is not a commit in ${root}. Give a branch, tag or commit that it has, or fetch it first.`)
  );
}

/** The file's text in that commit, if it is there. */
export async function readCommitted(root: string, commit: string, path: string): Promise<string | undefined> {
  const args = ["cat-file", "blob", "--end-of-options", `${commit}:${path}`];
  const { code, stdout } = await userGit(root)(args, { allow: [128] });
  return code === 0 ? stdout.toString() : undefined;
}

/** Absent when the two share no history, as may happen in a shallow clone. */
export async function mergeBase(root: string, one: string, other: string): Promise<string | undefined> {
  const commits = await Promise.all([one, other].map((revision) => resolveRevision(root, revision)));
  return (await userGit(root)(["merge-base", ...commits], { allow: [1] })).text || undefined;
}

/** Moves the user's current branch and files forward. It is their own command, so their hooks run. */
export async function fastForward(root: string, commit: string): Promise<void> {
  const target = await resolveRevision(root, commit);
  const args = ["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", target];
  const { code, stderr } = await gitIn(root, gitEnvironment(process.env))(args, { allow: [1, 2, 128] });
  if (code === 0) return;
  if ((await mergeBase(root, "HEAD", target)) !== (await resolveRevision(root, "HEAD")))
    refuse(`Your branch has commits that the team's branch lacks. Run "ropeteam sync", then merge again.`);
  const files = stderr.match(/(?<=^\t).+/gm);
  if (!files) refuse(`Git could not fast-forward ${root}: ${stderr}`);
  refuse(`Merging would overwrite your changes to ${files.join(", ")}. Commit, stash or move them, then merge again.`);
}

export function teamRef(team: string): string {
  return `refs/heads/${branchOf(team)}`;
}

/** Where the team branch stands, and the worktree that has it checked out. */
export async function findTeamBranch(git: Git, team: string): Promise<{ commit?: string; worktree?: string }> {
  const format = "--format=%(refname)%00%(objectname)%00%(worktreepath)%00";
  const [ref, commit, worktree] = fields(await git(["for-each-ref", format, teamRef(team)]));
  return ref === teamRef(team) ? { commit, worktree: worktree || undefined } : {};
}

/** Moving a branch that is checked out would make the user's files look changed. */
export function refuseCheckedOut(team: string, worktree: string): never {
  return refuse(
    `The branch ${branchOf(team)} is checked out in ${worktree}, so Ropeteam cannot change it. ` +
      `Run "git switch --detach" there, or switch to another branch, and try again.`,
  );
}

/** Gives the commit where the branch stood, if there was one. */
export async function deleteTeamBranch(root: string, team: string): Promise<string | undefined> {
  const git = userGit(root);
  const { commit, worktree } = await findTeamBranch(git, team);
  if (worktree) refuseCheckedOut(team, worktree);
  if (commit) await git(["update-ref", "--no-deref", "-d", teamRef(team), commit]);
  return commit;
}

/** The ten newest tags, each with its commit. Workspaces have none. */
export async function newestTags(root: string): Promise<string[]> {
  const commit = "%(if)%(*objectname)%(then)%(*objectname:short)%(else)%(objectname:short)%(end)";
  const args = [
    "for-each-ref",
    "--sort=-creatordate",
    "--count=10",
    `--format=%(refname:lstrip=2) at ${commit}`,
    "refs/tags",
  ];
  return (await userGit(root)(args)).text.split("\n").filter(Boolean);
}
