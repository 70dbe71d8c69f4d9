import { execFileSync } from "node:child_process";
import { onStage, put } from "./stage.ts";

const ROUNDS = 15;

/** The least that git must do for a hand-off, in a shell and with its default flushing. It prints nanoseconds. */
const HAND_OFF = `set -e
start=$(date +%s%N)
git add -A
commit=$(git commit-tree -p HEAD -m Step "$(git write-tree)")
git diff-tree -r -p HEAD "$commit" >/dev/null
git update-ref HEAD "$commit"
git -C ../next reset -q --hard "$commit"
echo $(($(date +%s%N) - start))`;

/** Milliseconds to snapshot a change, commit it, diff it, move the branch and bring another worktree to it. */
export function gitShare(): Promise<number[]> {
  return onStage(
    () => "",
    async ({ cwd, env }) => {
      execFileSync("git", ["worktree", "add", "-q", "--detach", "../next"], { cwd, env });
      return Array.from({ length: ROUNDS }, (_, n) => {
        put(cwd, `step-${n}.txt`, "Done.\n");
        return Number(execFileSync("sh", ["-c", HAND_OFF], { cwd, env })) / 1e6;
      });
    },
  );
}
