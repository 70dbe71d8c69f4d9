import { z } from "zod";
import { jsonSchemaOf, parseInput, tidy } from "../../conductor/inputs.ts";
import type { JsonSchema } from "../../core/plan.ts";
import type { Connection } from "./connection.ts";

/** A dialog that the client shows to the user, past its model. The call is then made again, with the `reply`. */
export interface Dialog {
  id: string;
  message: string;
  /** The user types an answer. Otherwise they only accept or decline. */
  typed: boolean;
}

export interface Call {
  connection: Connection;
  /** The client program's name. */
  client: string;
  /** The client can show a dialog. */
  hasDialogs: boolean;
  /** What the user did with the dialog, if this call follows one. */
  reply(id: string): { accepted: boolean; text: string } | undefined;
  progress(message: string): void;
  signal: AbortSignal;
}

export interface ClientTool {
  description: string;
  input: JsonSchema;
  /** It changes nothing, so a client need not ask for permission. */
  readOnly?: boolean;
  /** Rejects with a `Refusal` that says what to do. */
  run(input: Record<string, unknown>, call: Call): Promise<string | Dialog>;
}

export const teamName = z.string().optional().describe("Default: the team that you last used.");

export function tool<Input extends z.ZodType>(definition: {
  description: string;
  input: Input;
  readOnly?: boolean;
  run(input: z.output<Input>, call: Call): string | Promise<string | Dialog>;
}): ClientTool {
  const input = jsonSchemaOf(definition.input);
  return {
    ...definition,
    input,
    run: async (given, call) => definition.run(parseInput("The input", definition.input, tidy(given, input)), call),
  };
}
