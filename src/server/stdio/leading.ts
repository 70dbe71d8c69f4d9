// The lead's operations. The client makes them as a member, so the core's rules hold for it as for any lead.
import { maskSecrets } from "../../conductor/inputs.ts";
import { toolsFor } from "../../conductor/perform.ts";
import { findMember, playerOf } from "../../core/lookup.ts";
import { type Member, USER } from "../../core/member.ts";
import type { JsonSchema } from "../../core/plan.ts";
import type { Question } from "../../core/questions.ts";
import { refuse } from "../../core/refusal.ts";
import type { State } from "../../core/state.ts";
import { isLocked } from "../../team/lock.ts";
import { askConductor, operate } from "../../team/operate.ts";
import { readState } from "../../team/read.ts";
import { redactSecrets } from "../../workspace/environment.ts";
import type { Acquaintance, Settings } from "./connection.ts";
import type { Call, ClientTool } from "./tool.ts";

export const LEADING: Record<string, ClientTool> = Object.fromEntries(
  toolsFor("lead").map(({ name, description, input }): [string, ClientTool] => [
    name,
    {
      description,
      input: { ...input, properties: { ...(input.properties as JsonSchema), team: { type: "string" } } },
      readOnly: name === "list_tasks",
      run: (given, call) => lead(name, given, call),
    },
  ]),
);

/** Absent if the team has no lead, or one that an agent plays. */
export function seatedLead(state: State): Member | undefined {
  const member = findMember(state, state.lead ?? "");
  return member && playerOf(state, member).agent === "seat" ? member : undefined;
}

export function mayAnswer({ allowAnswers = false }: Settings, { kind }: Pick<Question, "kind">): boolean {
  return allowAnswers && kind !== "limit";
}

/** Ends the turn that the client has read, if there is one. */
export async function endTurn(known: Acquaintance): Promise<void> {
  const { folder, turn } = known;
  if (turn) await askConductor(folder, "/end-turn", { seat: readState(folder).lead, turn });
  known.turn = undefined;
}

async function lead(name: string, { team, ...given }: Record<string, unknown>, { connection }: Call): Promise<string> {
  const { settings } = connection;
  const known = connection.team(team ? String(team) : undefined);
  const state = readState(known.folder);
  const seat =
    seatedLead(state)?.name ??
    refuse(`You do not lead team ${state.plan.team}, so you can only watch it. To lead one, call propose_team.`);
  const question = name === "answer" ? state.questions.get(String(given.question)) : undefined;
  const forUser = question?.to === USER;
  if (forUser && !mayAnswer(settings, question)) {
    refuse(
      `Question ${question.id} is the user's, and you may not answer it for them. Call wait_for_team: it says how they can.`,
    );
  }
  const input = maskSecrets(given, redactSecrets(settings.request.env));
  const reply = await operate(known.folder, name, input, forUser ? undefined : seat);
  // The report counts from the end of the turn, and the client may never call again.
  if (name === "report") await endTurn(known);
  if (/end your turn/i.test(reply)) return `${reply} Here, that means: call wait_for_team.`;
  return name === "list_tasks" || isLocked(known.folder) ? reply : `${reply}\nThe team is at rest: call resume_team.`;
}
