import type { Rule } from "./events.ts";
import { completeTask } from "./lifecycle.ts";
import { parentOf } from "./lookup.ts";
import { USER } from "./member.ts";
import type { DebateSpec, TaskSpec } from "./plan.ts";
import { ask } from "./questions.ts";
import type { State } from "./state.ts";
import { finalVotes, tally } from "./tally.ts";
import type { Task } from "./task.ts";

const PHASES = {
  position:
    "State your position, with your strongest reasons and the evidence for them. Nobody sees it until all have.",
  challenge: "Challenge the other positions: name each debater, and the weakest point of their case.",
  revise: "Answer the challenges to your position. Change your mind where they are right, and say what moved you.",
  converge: "Give your final stance. In result, add your rationale, and in revisitIf what would change your mind.",
};

const CONFIDENCES = ["High", "Medium", "Low"];

/** One task per debater and phase. Each waits for the whole phase before it, and so is briefed with its summaries. */
export function debateTasks({ question, options, debaters }: DebateSpec): TaskSpec[] {
  const choice = options.length > 0 ? { enum: [...options, null] } : { type: ["string", "null"] };
  const result = {
    type: "object",
    properties: {
      choice: { ...choice, description: "Null defers to the others." },
      confidence: { enum: CONFIDENCES },
      critical: { type: "boolean", description: "True if the other options would do serious harm." },
      rationale: { type: "string" },
      revisitIf: { type: "string" },
    },
    required: ["choice", "confidence"],
  };
  const naming =
    options.length > 0
      ? `Options: ${options.join("; ")}.`
      : "Name your choice in a few words. If another debater has named the same thing, use their exact words.";
  const phases = Object.entries(PHASES);
  return phases.flatMap(([phase, instruction], index) =>
    debaters.map(({ member, role, position }) => ({
      id: `${phase}-${member}`,
      do: [
        `Debate: ${question}`,
        naming,
        position && `Argue for: ${position}.`,
        instruction,
        "Put your argument in the summary.",
      ]
        .filter(Boolean)
        .join("\n"),
      after: index === 0 ? [] : debaters.map((other) => `${phases[index - 1]?.[0]}-${other.member}`),
      role,
      member,
      writes: "nothing" as const,
      result,
    })),
  );
}

export function inDebate(state: State, task: Task): boolean {
  return parentOf(state, task)?.spec.debate !== undefined;
}

export function isStatingPosition(state: State, task: Task): boolean {
  return inDebate(state, task) && task.spec.after.length === 0;
}

export function* concludeDebate(state: State, debate: Task): Rule {
  const votes = finalVotes(state, debate);
  const { outcome, choice } = tally(votes);
  const stances = votes.map(
    (vote) =>
      `- ${vote.member}: ${vote.choice ?? "defers"} (${vote.confidence}${vote.critical ? ", critical" : ""}). ${vote.summary.slice(0, 500)}`,
  );
  if (outcome !== "split") {
    return yield* completeTask(state, debate, {
      outcome: `${choice}, by ${outcome}.\n${stances.join("\n")}`,
      result: { outcome, choice },
    });
  }
  const text = `The debate is split: ${debate.spec.debate?.question}\n${stances.join("\n")}\nWhich do you choose?`;
  yield* ask(state, { kind: "split", task: debate.id, to: USER, text });
}
