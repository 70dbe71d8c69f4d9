import type { TeamTool } from "../agents/driver.ts";
import type { Caller } from "../core/decide.ts";
import { findMember, getMember, getRole, playerOf } from "../core/lookup.ts";
import { type Member, USER } from "../core/member.ts";
import { type JsonSchema, MAXIMUM } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { State } from "../core/state.ts";
import type { Conductor } from "./conductor.ts";
import { jsonSchemaOf, parseInput, TOO_LARGE, tidy } from "./inputs.ts";
import { type Audience, audienceOf, type Operation, operationsFor } from "./operations.ts";

const schemas = new Map<Operation, JsonSchema>();

function schemaOf(operation: Operation): JsonSchema {
  const schema = schemas.get(operation) ?? jsonSchemaOf(operation.input);
  schemas.set(operation, schema);
  return schema;
}

export function toolsFor(audience: Audience): Omit<TeamTool, "call">[] {
  return operationsFor(audience).map(([name, each]) => ({
    name,
    description: each.description,
    input: schemaOf(each),
  }));
}

/** A member's `report` shows the result that its role gives. */
export function toolsOf(state: State, member: Member): Omit<TeamTool, "call">[] {
  const { result, writes } = getRole(state, member.role);
  const useful = toolsFor(audienceOf(state, member)).filter(
    ({ name }) => writes !== "nothing" || name !== "request_file",
  );
  return useful.map((tool) =>
    tool.name === "report" && result
      ? { ...tool, input: { ...tool.input, properties: { ...(tool.input.properties as JsonSchema), result } } }
      : tool,
  );
}

/** The user, or the member in whose seat a program of the user's sits. */
export function outsider(state: State, seat: string | undefined): Caller {
  if (seat === undefined) return { name: USER };
  const member = getMember(state, seat);
  const { agent } = playerOf(state, member);
  if (agent !== "seat") refuse(`${member.name} is played by ${agent}, so nobody else can act for it.`);
  return { name: member.name, turn: member.turn?.job };
}

/** Carries out an operation for a caller whose identity is known. Rejects with a `Refusal` that says what to do. */
export async function perform(conductor: Conductor, by: Caller, name: string, input: unknown): Promise<string> {
  const { state } = conductor;
  const allowed = new Map(operationsFor(audienceOf(state, findMember(state, by.name))));
  const operation =
    allowed.get(name) ?? refuse(`You have no tool "${name}". Yours are: ${[...allowed.keys()].join(", ")}.`);
  if (JSON.stringify(input ?? {}).length > MAXIMUM.fileBytes) refuse(TOO_LARGE);
  const parsed = parseInput(`The input of ${name}`, operation.input, tidy(input ?? {}, schemaOf(operation)));
  const action = operation.handle(parsed, state, by.name);
  return typeof action === "string" ? action : String(await conductor.submit({ ...action, by }));
}
