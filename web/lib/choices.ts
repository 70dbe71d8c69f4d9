import type { Question } from "../../src/core/questions.ts";
import type { Team } from "./team.ts";

/** A button of a question. The user's own words follow `answer`, and a choice with `needsWords` is nothing without. */
export interface Choice {
  label: string;
  answer: string;
  needsWords?: boolean;
}

interface Form {
  title: string;
  hint: string;
  choices: Choice[];
}

const APPROVAL: Choice[] = [
  { label: "Approve", answer: "approve" },
  { label: "Reject", answer: "no", needsWords: true },
];
const LEAVE: Choice[] = [
  { label: "Allow", answer: "allow" },
  { label: "Deny", answer: "no" },
];
const RESTART: Choice[] = [{ label: "Restart", answer: "Continue your task" }];

const FORMS: Record<Question["kind"], Form> = {
  blocked: { title: "A member needs an answer", hint: "Your answer", choices: [] },
  open: { title: "Open questions", hint: "Your answers", choices: [] },
  stuck: { title: "A member is stuck", hint: "What it should do now", choices: RESTART },
  startup: { title: "A member could not start", hint: "Fix the cause, then restart it", choices: RESTART },
  permission: { title: "Permission request", hint: "Why not, if you deny it", choices: LEAVE },
  scope: { title: "Files outside a task's scope", hint: "A note, if you like", choices: LEAVE },
  plan: { title: "A plan to approve", hint: "What to change, if you reject it", choices: APPROVAL },
  spawn: { title: "A squad to approve", hint: "What to change, if you reject it", choices: APPROVAL },
  split: { title: "The debate is split", hint: "Your reasons, or another choice", choices: [] },
  fault: { title: "Something went wrong", hint: "A note", choices: [{ label: "Try again", answer: "retry" }] },
  limit: { title: "A limit is reached", hint: "A higher limit", choices: [{ label: "Double it", answer: "yes" }] },
  gate: {
    title: "Your decision",
    hint: "Your answer binds the tasks that follow",
    choices: [
      { label: "Approve", answer: "yes" },
      { label: "Decline", answer: "no" },
    ],
  },
  findings: {
    title: "Findings are still open",
    hint: "Guidance for another round",
    choices: [{ label: "Defer the findings", answer: "defer" }],
  },
  waiver: {
    title: "A change needs your acceptance",
    hint: "What to do instead, if you send it back",
    choices: [
      { label: "Accept", answer: "accept" },
      { label: "Send back", answer: "no", needsWords: true },
    ],
  },
  base: {
    title: "The checks already fail",
    hint: "run <a narrower command>",
    choices: [
      { label: "Run them again", answer: "retry" },
      { label: "Accept these failures", answer: "accept" },
      { label: "Have the team repair them", answer: "repair" },
    ],
  },
};

export function formOf({ tasks }: Team, { kind, text, task }: Team["questions"][number]): Form {
  const form = FORMS[kind];
  if (kind === "base") return { ...form, choices: form.choices.filter(({ answer }) => text.includes(`- "${answer}"`)) };
  if (kind !== "split") return form;
  const lastVotes = new Map(tasks.filter(({ parent }) => parent === task).map((each) => [each.member, each.result]));
  const options = [...new Set(lastVotes.values().map((vote) => vote?.choice))].filter(
    (each) => typeof each === "string",
  );
  return { ...form, choices: options.map((option) => ({ label: option, answer: option })) };
}
