import { execFile } from "node:child_process";
import type { Step } from "../core/events.ts";
import { USER } from "../core/member.ts";
import type { State } from "../core/state.ts";
import type { Env } from "../env.ts";

const TIMEOUT_MS = 10_000;

/** Runs the user's `notify` command when the team needs them, and when it ends. Text reaches it only in variables. */
export function notifier(state: State, env: Env): { onStep(step: Step): void; onEnd(): Promise<void> } {
  const { notify, team, root } = state.plan;
  const runs: Promise<void>[] = [];
  const run = (status: string, message: string): void => {
    if (!notify) return;
    const about = {
      ROPETEAM_TEAM: team,
      ROPETEAM_STATUS: status,
      ROPETEAM_MESSAGE: message.slice(0, 2000).replaceAll("\0", ""),
    };
    runs.push(
      new Promise((resolve) =>
        execFile("sh", ["-c", notify], { cwd: root, env: { ...env, ...about }, timeout: TIMEOUT_MS }, () => resolve()),
      ),
    );
  };
  return {
    onStep({ events }) {
      for (const event of events) {
        const id =
          event.type === "QuestionAsked" ? event.question.id : event.type === "QuestionPassedOn" ? event.question : "";
        const question = state.questions.get(id);
        if (question?.to === USER) run("waiting", question.text);
        if (event.type === "RateLimited")
          run("running", `${event.agent} is rate-limited until ${new Date(event.until).toLocaleString()}.`);
      }
    },
    async onEnd() {
      if (state.rest === "complete" || state.rest === "failed") run(state.rest, `Team ${team}: ${state.rest}.`);
      await Promise.all(runs);
    },
  };
}
