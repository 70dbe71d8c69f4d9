import type { JsonSchema } from "../../core/plan.ts";
import type { Seat, ToolRequest } from "../driver.ts";

/** Where tools work, and what they may touch. */
export type Place = Pick<Seat, "cwd" | "env" | "sandbox" | "confinement">;

export interface OwnTool<Input = never> {
  description: string;
  parameters: JsonSchema;
  /** What `permit` is told, beyond the tool's name. */
  request?(input: Input, place: Place): Omit<ToolRequest, "tool">;
  /** Throws what the model should read about a failure. */
  run(input: Input, place: Place, signal: AbortSignal): string | Promise<string>;
}

export function parameters(required: Record<string, string>, optional: Record<string, string> = {}): JsonSchema {
  const properties = Object.entries({ ...required, ...optional }).map(([name, type]) => [name, { type }]);
  return { type: "object", properties: Object.fromEntries(properties), required: Object.keys(required) };
}
