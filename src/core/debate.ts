import type { Rule } from "./events.ts";
import { completeTask } from "./lifecycle.ts";
import { getTask, parentOf, workOf } from "./lookup.ts";
import { type Member, USER } from "./member.ts";
import type { DebateSpec, JsonSchema, TaskSpec } from "./plan.ts";
import { ask } from "./questions.ts";
import { refuse } from "./refusal.ts";
import type { State } from "./state.ts";
import { choicesIn, chosenIn, finalVotes, stanceOf, tally } from "./tally.ts";
import { isFinished, type Task } from "./task.ts";

const PHASES = {
  position:
    "Name your choice in a few words, and give your strongest reasons and their evidence. Nobody sees it until all have.",
  challenge:
    "Challenge the other positions: name each debater, and the weakest point of their case. They will read it.",
  revise: "Answer the challenges to your position. Change your mind where they are right, and say what moved you.",
  converge: "Give your final stance. In result, add your rationale, and in revisitIf what would change your mind.",
};

/** One task per debater and phase. Each waits for the whole phase before it, and so is briefed with its summaries. */
export function debateTasks({ question, options, debaters }: DebateSpec): TaskSpec[] {
  const naming = options.length > 0 ? `Options: ${options.join("; ")}.` : undefined;
  const phases = Object.entries(PHASES);
  return phases.flatMap(([phase, instruction], index) =>
    debaters.map(({ member, role, position }) => {
      const side =
        position &&
        (phase === "converge" ? "Drop your assigned side: vote as you believe." : `Argue for: ${position}.`);
      const before = index === 0 ? [] : debaters.map((other) => `${phases[index - 1]?.[0]}-${other.member}`);
      return {
        id: `${phase}-${member}`,
        do: [`Debate: ${question}`, naming, side, instruction, "Put your argument in the summary."]
          .filter(Boolean)
          .join("\n"),
        // An agent with no memory between turns needs the position that it is to defend.
        after: phase === "revise" ? [`position-${member}`, ...before] : before,
        role,
        member,
        writes: "nothing" as const,
        result: voteSchema(options, phase === "converge"),
      };
    }),
  );
}

function voteSchema(options: string[], final: boolean): JsonSchema {
  const choice = options.length > 0 ? { enum: [...options, null] } : { type: ["string", "null"] };
  return {
    type: "object",
    properties: {
      choice: { ...choice, description: "Null defers to the others." },
      confidence: { enum: ["High", "Medium", "Low"] },
      critical: { type: "boolean", description: "True if the other options would do serious harm." },
      ...(final && { rationale: { type: "string" }, revisitIf: { type: "string" } }),
      ...(final && options.length === 0 && { sameAs: { type: "array", items: { type: "string" } } }),
    },
    required: ["choice", "confidence"],
  };
}

export function inDebate(state: State, task: Task): boolean {
  return parentOf(state, task)?.spec.debate !== undefined;
}

export function isStatingPosition(state: State, task: Task): boolean {
  return inDebate(state, task) && task.spec.after.length === 0;
}

/** In a debate that was given no options: those named in the phases before this task's. */
export function optionsStated(state: State, task: Task): string[] {
  const debate = parentOf(state, task);
  if (debate?.spec.debate?.options.length !== 0) return [];
  const at = debate.children.indexOf(task.id);
  const earlier = debate.children.slice(0, at - (at % debate.spec.debate.debaters.length));
  return choicesIn(earlier.map((id) => stanceOf(getTask(state, id))));
}

/** Refuses words that could give a position away before every debater has stated its own. */
export function checkSealed(state: State, from: Member, to: Member[]): void {
  const task = workOf(state, from);
  if (task && isStatingPosition(state, task)) refuse("Positions are stated alone. Put yours in your report.");
  for (const own of from.assigned.values().map((id) => getTask(state, id))) {
    const debate = parentOf(state, own);
    const positions = debate?.children.slice(0, debate.spec.debate?.debaters.length ?? 0) ?? [];
    const open = positions.map((id) => getTask(state, id)).filter((each) => !isFinished(each));
    const stated = open.every(({ member }) => member !== from.name);
    const waiting = stated && open.find(({ member }) => to.some(({ name }) => name === member));
    if (waiting) refuse(`${waiting.member} has yet to state its position in your debate. Write once it has.`);
  }
}

export function* concludeDebate(state: State, debate: Task): Rule {
  const votes = finalVotes(state, debate);
  const { outcome, choice } = tally(votes);
  const stances = votes.map(
    (vote) =>
      `- ${vote.member}: ${vote.choice ?? "defers"} (${vote.confidence}${vote.critical ? ", critical" : ""}). ${(vote.rationale ?? vote.summary).slice(0, 500)}`,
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

export function* settleSplit(state: State, debate: Task, answer: string): Rule {
  const result = { outcome: "split", choice: chosenIn(state, debate, answer) };
  yield* completeTask(state, debate, { outcome: answer, result });
}
