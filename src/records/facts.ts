// What the notes say, taken from the team's state.

import { untriedBecause } from "../core/browsing.ts";
import { describeFinding } from "../core/feedback.ts";
import { checksOf } from "../core/gates.ts";
import { getTask, playerOf } from "../core/lookup.ts";
import { USER } from "../core/member.ts";
import { branchOf } from "../core/plan.ts";
import type { State } from "../core/state.ts";
import { teamStatus } from "../core/status.ts";
import { backs, choiceKey, finalVotes, type Stance, verdictOf } from "../core/tally.ts";
import { isFinished, listIn, type Task } from "../core/task.ts";
import type { DecisionRecord } from "../formats/notes/decision-record.ts";
import type { Learning } from "../formats/notes/learnings.ts";
import type { StatusNote } from "../formats/notes/status-note.ts";

/** The day that the team began, so that a note keeps its name however late it is written. */
export function dateOf(state: State): string {
  return new Date(state.startedAt).toISOString().slice(0, 10);
}

export function landedPaths(tasks: Task[]): string[] {
  return [
    ...new Set(
      tasks.flatMap(({ landed, attempt }) => (landed && attempt?.snapshot?.changes.map(({ path }) => path)) || []),
    ),
  ];
}

/** `closing` is the task whose commit lands the note. Without it, the note is of the team as it stands. */
export function statusOf(state: State, closing?: Task): StatusNote {
  const tasks = [...state.tasks.values()];
  const undone = tasks.filter((task) => !isFinished(task) && task !== closing && task.spec.role !== undefined);
  const standing = tasks.flatMap(({ findings }) => findings.filter(({ status }) => status !== "closed"));
  const todos = tasks.flatMap(({ landed, attempt }) => (landed && attempt?.snapshot?.todos) || []);
  const paths = landedPaths(tasks);
  const coded = tasks.filter((task) => task.landed && checksOf(state, task).length > 0);
  const stands = teamStatus(state);
  const stuck =
    stands === "failed" || stands === "waiting" || (closing && undone.some(({ status }) => status === "failed"));
  const blocked = stuck ? "blocked" : "in-progress";
  const documented = paths.some((path) => /\.(md|rst)$/i.test(path) && !path.startsWith(`${state.plan.artifacts}/`));
  return {
    title: state.plan.goal.split("\n")[0] ?? state.plan.team,
    status: (closing ? undone.length === 0 : stands === "complete") ? "complete" : blocked,
    date: dateOf(state),
    members: [...state.members.values()]
      .filter(({ spend }) => spend.turns > 0)
      .map((member) => ({ name: member.name, model: member.model ?? playerOf(state, member).model })),
    summary: tasks
      .filter(({ status }) => status === "completed")
      .flatMap(({ id, spec, report, outcome = "" }) => {
        if (spec.ask) return `- ${id}: the user said: ${firstLine(outcome)}`;
        return report ? `- ${id}: ${firstLine(report.summary)}` : [];
      })
      .join("\n"),
    openItems: [
      ...[...state.questions.values()].map(({ id, to, text }) => `Waiting for ${to} (${id}): ${firstLine(text)}`),
      ...undone.map(({ id, status, outcome }) => `Task ${id} is ${status}${outcome ? `: ${outcome}` : ""}`),
      ...tasks.flatMap((task) => listIn(task, "openItems").map(String)),
      ...tasks.flatMap(({ id, report }) =>
        report?.status === "DONE_WITH_CONCERNS" ? `Concerns in ${id}: ${report.summary.slice(0, 500)}` : [],
      ),
      ...tasks.flatMap((task) => leftOut(state, task)),
      ...standing.map((finding) => `${describeFinding({ ...finding, detail: undefined })} (${finding.status})`),
      ...todos.map((todo) => `Left in the code: ${todo}`),
    ],
    artifacts: [
      { label: "Branch", value: branchOf(state.plan.team) },
      ...paths
        .filter((path) => path.startsWith(`${state.plan.artifacts}/`))
        .map((value) => ({ label: "Document", value })),
    ],
    checklist: closing && {
      membersStopped: state.working.size === 0,
      ...(documented && { docsUpdated: true }),
      noOrphanTodos: todos.length === 0,
      ...(coded.length > 0 && {
        checksPassed: coded.every(({ landed }) => landed?.checks.every(({ verdict }) => verdict !== "tolerated")),
      }),
      discoveredWorkRecorded: true,
      debtFixed: standing.length === 0,
    },
  };
}

function firstLine(text: string): string {
  return text.trim().split("\n", 1)[0]?.slice(0, 300) ?? "";
}

/** What a finished task did not do: a step that the user turned down, or a try in a browser. */
function leftOut(state: State, task: Task): string[] {
  const declined =
    task.spec.ask &&
    task.dependants.some(
      (id) => getTask(state, id).spec.when?.[`${task.id}.approved`] && task.result?.approved === false,
    );
  const untried =
    task.status === "completed"
      ? Object.keys(task.attempt?.reviews ?? {}).flatMap((role) => untriedBecause(state, task, role) ?? [])
      : [];
  return [
    ...(declined ? [`Step ${task.id} was not done: the user turned it down.`] : []),
    ...untried.map((reason) => `Task ${task.id} was not tried in a browser. ${reason}`),
  ];
}

interface Reported {
  kind?: string;
  title?: string;
  domain?: string;
  severity?: "Critical" | "Major" | "Minor";
  text?: string;
  fix?: string;
}

export function learningsOf(state: State): Learning[] {
  const source = `team ${state.plan.team}`;
  const reported = [...state.tasks.values()].flatMap((task) => listIn(task, "learnings") as Reported[]);
  return reported.flatMap(({ kind, title, domain = "general", severity = "Minor", text, fix = "" }): Learning[] => {
    if (!title || !text) return [];
    const about = { title, domain, source };
    return [
      kind === "fact"
        ? { ...about, kind: "KNW", fact: text, why: fix }
        : { ...about, kind: "LRN", severity, pattern: text, fix },
    ];
  });
}

export function decisionOf(state: State, debate: Task): DecisionRecord {
  const votes = finalVotes(state, debate);
  const { outcome, choice } = verdictOf(state, debate);
  const won = (vote: Stance): boolean => choice !== null && backs(vote, choice);
  const stance = ({ member, choice, rationale, summary }: Stance): DecisionRecord["dissent"][number] => ({
    member,
    choice,
    argument: rationale ?? summary,
  });
  const answer = outcome === "split" && choice !== null ? (debate.outcome ?? "") : undefined;
  const usersReasons =
    answer && choiceKey(answer) !== choiceKey(choice ?? "") ? [{ member: USER, choice, argument: answer }] : [];
  const sure = votes.filter(won).map(({ confidence }) => confidence);
  const unanimous = outcome === "consensus" && sure.every((each) => each === "High");
  return {
    topic: debate.spec.debate?.question ?? debate.spec.do,
    date: dateOf(state),
    participants: votes.map(({ member }) => member),
    outcome,
    choice: choice ?? undefined,
    rationale: [...usersReasons, ...votes.filter(won).map(stance)],
    dissent: votes.filter((vote) => !won(vote)).map(stance),
    confidence: unanimous ? "High" : outcome === "split" || sure.includes("Low") ? "Low" : "Medium",
    wouldChange: [...new Set(votes.flatMap(({ revisitIf }) => revisitIf ?? []))],
  };
}
