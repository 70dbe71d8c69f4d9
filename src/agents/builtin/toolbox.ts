import type { Tool, ToolCall } from "@earendil-works/pi-ai";
import { validateToolArguments } from "@earendil-works/pi-ai/utils/validation";
import { refuse } from "../../core/refusal.ts";
import type { Seat, Turn } from "../driver.ts";
import { codingTools } from "../own-tools.ts";
import { Bash, Glob, Grep } from "./commands.ts";
import { Edit, Read, Write } from "./files.ts";
import type { OwnTool, Place } from "./tool.ts";

const OWN: Record<string, OwnTool> = { Read, Write, Edit, Bash, Grep, Glob };

export interface Toolbox {
  declarations: Tool[];
  /** Never rejects. `waiting` ends a wait for permission, and `running` ends a command. */
  use(call: ToolCall, turn: Turn, waiting: AbortSignal, running: AbortSignal): Promise<ToolResult>;
}

interface ToolResult {
  text: string;
  refused: boolean;
}

export function toolboxFor(seat: Seat, place: Place): Toolbox {
  const offered = codingTools(seat);
  const own = new Map(Object.entries(OWN).filter(([name]) => offered.includes(name)));
  const declarations = [
    ...own.entries().map(([name, { description, parameters }]) => ({ name, description, parameters })),
    ...seat.teamTools.map(({ name, description, input }) => ({ name, description, parameters: input })),
  ];

  async function useOwn(call: ToolCall, turn: Turn, waiting: AbortSignal, running: AbortSignal): Promise<string> {
    const { name } = call;
    const names = (): string => declarations.map((declared) => declared.name).join(", ");
    const tool = own.get(name) ?? refuse(`You have no tool called ${name}. Yours are: ${names()}.`);
    const input = validateToolArguments({ name, ...tool }, call) as never;
    const verdict = await unlessAborted(turn.permit({ tool: name, ...tool.request?.(input, place) }), waiting);
    return verdict.allowed ? tool.run(input, place, running) : refuse(verdict.reason);
  }

  return {
    declarations,
    async use(call, turn, waiting, running) {
      try {
        if (waiting.aborted) refuse(INTERRUPTED);
        // Operations check their own input, and explain a mistake better than a schema can.
        const teamTool = seat.teamTools.find(({ name }) => name === call.name);
        if (teamTool) return await teamTool.call(call.arguments);
        return { text: await useOwn(call, turn, waiting, running), refused: false };
      } catch (error) {
        return { text: running.aborted ? "Interrupted." : (error as Error).message, refused: true };
      }
    },
  };
}

const INTERRUPTED = "Not run: the turn was interrupted.";

function unlessAborted<Value>(pending: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new Error(INTERRUPTED));
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    pending.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
