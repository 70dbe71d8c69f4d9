import type { Repo } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { Config } from "../formats/config-schema.ts";
import { type Checkout, mergeBase } from "../workspace/checkout.ts";
import { checksByName, commandsByName, detect } from "./detect.ts";
import type { Setting } from "./draft.ts";
import type { TeamRequest } from "./request.ts";

/** A repository's checks and set-up: flags over the config over what is detected. */
export async function describeRepo(
  checkout: Checkout,
  config: Config,
  request: TeamRequest,
): Promise<Pick<Setting, "repo" | "commands">> {
  const detected = await detect(checkout, request.includeUncommitted);
  const checks = new Map(Object.entries(config.checks ?? checksByName(detected)));
  if (request.test) checks.set("test", request.test);
  const repo: Repo = {
    name: ".",
    base: checkout.head,
    baseBranch: checkout.branch,
    uncommitted: request.includeUncommitted,
    checks: [...checks].map(([name, command]) => ({ name, command })),
    setup: config.setup ?? detected.setup,
    copy: config.copy ?? [],
    app: config.app ?? detected.app,
  };
  const named = { ...commandsByName(detected), ...config.commands };
  return { repo, commands: new Map([...Object.entries(named), ...checks]) };
}

/** For a team that only reports: everything from the merge-base through the working tree. */
export async function underReview({ request, checkout, repo, warnings }: Setting): Promise<Repo> {
  const { root, head, defaultBranch, uncommitted } = checkout;
  const other = request.base ?? defaultBranch;
  const shared = other && (await mergeBase(root, head, other));
  if (other && !shared)
    refuse(`HEAD shares no history with ${other}. Run "git fetch --unshallow", or name another commit with --base.`);
  const diffFrom = shared || head;
  if (!request.ask && !request.paths?.length && diffFrom === head && uncommitted.length === 0) {
    warnings.push(
      `Nothing has changed since ${other ?? "HEAD"}, so members have only the goal to go by. Name paths, or pass --base.`,
    );
  }
  return { ...repo, diffFrom, uncommitted: true };
}
