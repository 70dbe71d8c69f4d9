import { clip } from "../briefs/quote.ts";
import { branchOf } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { Line, State } from "../core/state.ts";
import type { Env } from "../env.ts";
import { receiptOf } from "../views/receipt.ts";
import { viewOf } from "../views/team.ts";
import { teamRef } from "../workspace/checkout.ts";
import { type Git, gitEnvironment, gitIn } from "../workspace/git.ts";
import type { TeamFolder } from "./folders.ts";
import { rootOf } from "./folders.ts";
import { type GitHub, openGitHub } from "./github.ts";
import { requireChecked } from "./merge.ts";
import { readState } from "./read.ts";

/** GitHub takes 65,536, and the user may add text of their own. */
const RECEIPT_CHARACTERS = 50_000;
const TITLE_CHARACTERS = 100;
const [START, END] = ["<!-- ropeteam receipt -->", "<!-- end of the ropeteam receipt -->"];

export interface PullRequest {
  /** The team's repository, by name. */
  repo: string;
  number: number;
  url: string;
  /** False if it was open already, and has been updated. */
  created: boolean;
  github: GitHub;
}

interface Pull {
  number: number;
  html_url: string;
  body: string | null;
}

/** Pushes the team branch, which must be synced, and opens or updates its pull request: one for each changed repository. */
export async function openPullRequests(folder: TeamFolder, env: Env, { draft = false } = {}): Promise<PullRequest[]> {
  const state = readState(folder);
  const changed = [...state.lines.values()].filter(({ tip, start }) => tip !== start);
  if (changed.length === 0)
    refuse(`Nothing has landed on ${branchOf(state.plan.team)}, so there is nothing to propose.`);
  await requireChecked(state, folder, env);
  const pulls: PullRequest[] = [];
  for (const line of changed) pulls.push(await propose(state, line, env, draft));
  return pulls;
}

async function propose(state: State, line: Line, env: Env, draft: boolean): Promise<PullRequest> {
  const root = rootOf(state, line);
  // It is the user's own push, so their credential helper and hooks run.
  const git = gitIn(root, gitEnvironment(env));
  const branch = branchOf(state.plan.team);
  const remote = await pushRemote(git, root, line.repo.baseBranch);
  const github = await openGitHub(root, env);
  if (github.defaultBranch === branch)
    refuse(`${branch} is the default branch on GitHub, and nothing pushes to that. Make another the default.`);
  await push(git, remote, line.tip, state.plan.team);

  const address = (await git(["remote", "get-url", remote])).text;
  const head = `${/([\w.-]+)\/[^/]+\/?$/.exec(address)?.[1] ?? github.owner}:${branch}`;
  const [open] = await github.get<Pull[]>(`pulls?state=open&head=${encodeURIComponent(head)}`);
  const body = withReceipt(open?.body ?? "", state);
  const title = clip(state.plan.goal.trim().split("\n", 1)[0]?.trim() ?? branch, TITLE_CHARACTERS);
  const base = line.repo.baseBranch ?? github.defaultBranch;
  const { number, html_url: url } = open
    ? await github.send<Pull>("PATCH", `pulls/${open.number}`, { body })
    : await github.send<Pull>("POST", "pulls", { title, head, base, body, draft }).catch((error) => {
        if (error.status !== 422) throw error;
        return refuse(
          `${branch} is pushed, but GitHub opened no pull request into ${base}. Check that it has that branch, and that the work is not merged already.\n${error.message}`,
        );
      });
  return { repo: line.repo.name, number, url, created: !open, github };
}

/** The remote that `git push` would choose on the base branch. */
async function pushRemote(git: Git, root: string, base = ""): Promise<string> {
  const remotes = (await git(["remote"])).text.split("\n").filter(Boolean);
  const keys = [`branch.${base}.pushRemote`, "remote.pushDefault", `branch.${base}.remote`];
  const set = await Promise.all(keys.map(async (key) => (await git(["config", key], { allow: [1] })).text));
  return (
    [...set, "origin", ...(remotes.length === 1 ? remotes : [])].find((name) => remotes.includes(name)) ??
    refuse(
      `${root} has no remote to push to. Add one with "git remote add origin <address>", or set remote.pushDefault.`,
    )
  );
}

/** One ref, by its full name and without force, whatever the user's push settings say. */
async function push(git: Git, remote: string, commit: string, team: string): Promise<void> {
  const args = [
    "push",
    "--porcelain",
    "--no-follow-tags",
    "--recurse-submodules=no",
    "--",
    remote,
    `${commit}:${teamRef(team)}`,
  ];
  const { code, text, stderr } = await git(args, { allow: [1, 128] });
  if (code === 0) return;
  if (!/^!.*\[rejected\]/m.test(text)) refuse(`Git could not push to ${remote}:\n${stderr}\n${text}`.trim());
  refuse(
    `${branchOf(team)} on ${remote} has commits that the team's lacks, so nothing was pushed. To land them through the checks, run "git fetch ${remote}" and "ropeteam sync ${team} --from ${remote}/${branchOf(team)}", then try again.`,
  );
}

/** Whatever people have written around the receipt stays. */
function withReceipt(body: string, state: State): string {
  // An agent's words cannot end the receipt early.
  const whole = receiptOf(viewOf(state, false)).replaceAll("<!--", "&lt;!--");
  const rest = `\n\nThe rest is too long for GitHub: \`ropeteam status ${state.plan.team} --markdown\`\n`;
  const receipt = `${START}\n${whole.length > RECEIPT_CHARACTERS ? whole.slice(0, RECEIPT_CHARACTERS).toWellFormed() + rest : whole}\n${END}`;
  const [start, end] = [body.indexOf(START), body.lastIndexOf(END)];
  if (start < 0 || end < start) return `${body}\n\n${receipt}`.trim();
  return body.slice(0, start) + receipt + body.slice(end + END.length);
}
