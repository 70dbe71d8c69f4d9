import type { ModelRequest, ScriptedModel } from "../../src/testing/index.ts";

export interface Chain {
  /** From each reply that says "done" to the next task's first request. */
  handOffs: number[];
  leadCalls: number;
  calls: number;
  /** Of every request's body, from the goal to the last task's end. */
  bytes: number;
  /** The share of all prompts that repeats the start of an earlier one. */
  repeated: number;
}

export function trafficOf(model: ScriptedModel, isLead: (request: ModelRequest) => boolean): Omit<Chain, "handOffs"> {
  const all = [...model.requests, ...model.sideRequests].sort((one, other) => one.at - other.at);
  const prompts = all.map(promptOf);
  const repeats = prompts.map((prompt, n) => Math.max(0, ...prompts.slice(0, n).map((old) => shared(old, prompt))));
  return {
    leadCalls: model.requests.filter(isLead).length,
    calls: all.length,
    bytes: sum(all.map(({ bytes }) => bytes)),
    repeated: sum(repeats) / sum(prompts.map(({ length }) => length)),
  };
}

/** As Anthropic's cache reads a request: tools, system prompt, messages. Its markers and billing line are no part. */
function promptOf({ raw }: ModelRequest): string {
  const {
    tools,
    system = [],
    messages,
  } = JSON.parse(raw, (key, value) => {
    if (key === "content" && typeof value === "string") return [{ type: "text", text: value }];
    return key === "cache_control" ? undefined : value;
  });
  const blocks = [system].flat().filter((block) => !block.text?.startsWith("x-anthropic-billing-header"));
  return JSON.stringify([tools, blocks, messages]);
}

function shared(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
