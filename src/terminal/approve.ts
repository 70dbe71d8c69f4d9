// The prompts under a proposal. An edit changes the request, exactly as its flag would, and the team is planned again.

import type { Plan } from "../core/plan.ts";
import { Refusal } from "../core/refusal.ts";
import { listRoles, roleKey } from "../formats/roles.ts";
import type { TeamRequest } from "../planning/request.ts";
import { prompt } from "../text/confirm.ts";
import { painter, widthOf } from "../text/output.ts";
import { AGENTS } from "./names.ts";

interface Edit {
  key: string;
  label: string;
  question: string;
  choices?(request: TeamRequest, plan: Plan): string[];
  apply(request: TeamRequest, answer: string): Partial<TeamRequest>;
}

/** Adding a role that was removed, or the reverse, only takes the first edit back. */
function move(
  request: TeamRequest,
  role: string,
  from: "addRoles" | "removeRoles",
  to: typeof from,
): Partial<TeamRequest> {
  const { [from]: earlier = [], [to]: others = [] } = request;
  const kept = earlier.filter((each) => roleKey(each) !== roleKey(role));
  return kept.length < earlier.length ? { [from]: kept } : { [to]: [...others, role] };
}

/** Of the menu on one line. */
const MENU_WIDTH = 88;

const EDITS: Edit[] = [
  {
    key: "a",
    label: "add role",
    question: "Role to add (Tab lists them)",
    choices: ({ cwd, env }) => listRoles(cwd, env).map(({ name }) => name),
    apply: (request, role) => move(request, role, "removeRoles", "addRoles"),
  },
  {
    key: "r",
    label: "remove role",
    question: "Role to remove (Tab lists them)",
    choices: (_, plan) => Object.keys(plan.roles),
    apply: (request, role) => move(request, role, "addRoles", "removeRoles"),
  },
  {
    key: "g",
    label: "agent",
    question: "Agent (claude, codex, gemini, opencode or builtin)",
    choices: () => AGENTS,
    apply: (_, agent) => ({ agent }),
  },
  {
    key: "m",
    label: "model",
    question: 'Model for every member (provider/id, or "default")',
    apply: (_, model) => ({ model: model === "default" ? undefined : model }),
  },
  {
    key: "b",
    label: "budget",
    question: "Budget in dollars",
    apply: (_, dollars) => ({ budget: Number(dollars.replace(/^\$/, "")) }),
  },
];

/** Gives the plan that the user approves, or nothing. `propose` plans a request and shows it, or refuses. */
export async function approve(
  request: TeamRequest,
  plan: Plan,
  propose: (request: TeamRequest) => Promise<Plan>,
): Promise<Plan | undefined> {
  const paint = painter(process.stderr);
  const say = (text: string): unknown => process.stderr.write(`${text}\n`);
  const menu = [{ key: "y", label: "start" }, ...EDITS, { key: "n", label: "cancel" }];
  for (;;) {
    say(
      menu
        .map(({ key, label }) => `${paint("bold", `[${key}]`)} ${label}`)
        .join(widthOf(process.stderr) < MENU_WIDTH ? "\n" : "  "),
    );
    const typed = ((await prompt("Start this team? ")) ?? "n").toLowerCase();
    const key = menu.find(({ label }) => label.split(" ")[0] === typed)?.key ?? typed;
    if (/^y(es)?$/.test(key)) return plan;
    if (/^(no?|q|quit)$/.test(key)) return undefined;
    const edit = EDITS.find((each) => each.key === key);
    const answer = edit && (await prompt(`${edit.question}: `, edit.choices?.(request, plan)));
    say("");
    if (!edit || !answer) continue;
    try {
      const edited = { ...request, ...edit.apply(request, answer) };
      [plan, request] = [await propose(edited), edited];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      say(`${paint("bad", error.message)}\nThe proposal is unchanged.\n`);
    }
  }
}
