import type { Api, Model, ProviderStreams, ThinkingLevel } from "@earendil-works/pi-ai";
import type { Player } from "../../core/plan.ts";
import { refuse } from "../../core/refusal.ts";
import { catalogueOf, load } from "../catalogue.ts";
import { chooseModel, type Env } from "../models.ts";

/** A model, and all that is needed to call it. */
export interface Connection {
  model: Model<Api>;
  stream: ProviderStreams["streamSimple"];
  apiKey: string;
  reasoning?: ThinkingLevel;
  /** False for a model that pi's catalogue lacks. */
  priced: boolean;
}

const EFFORTS: ThinkingLevel[] = ["minimal", "low", "medium", "high", "xhigh", "max"];

/** Loads only the one provider and wire format that the player needs. */
export async function connect(player: Player, env: Env): Promise<Connection> {
  const { provider, id, key } = chooseModel(player, env);
  const catalogue = await catalogueOf(provider);
  const listed = catalogue.find((model) => model.id === id);
  const found = listed ?? unlisted(provider, id, catalogue[0], player.baseUrl !== undefined);
  const model = player.baseUrl ? { ...found, baseUrl: addressFor(found.api, player.baseUrl) } : found;
  const { streamSimple } = await load<ProviderStreams>(`api/${model.api}`);
  // The client libraries insist on a key, and would look for one in this process's environment.
  return { model, stream: streamSimple, apiKey: key ?? "none", reasoning: effortOf(player), priced: !!listed };
}

function unlisted(provider: string, id: string, sibling: Model<Api> | undefined, redirected: boolean): Model<Api> {
  // Servers that stand in for OpenAI all speak chat completions, and few speak its newer format.
  const api = !sibling || (redirected && sibling.api === "openai-responses") ? "openai-completions" : sibling.api;
  return {
    id,
    name: id,
    provider,
    api,
    baseUrl: sibling?.baseUrl ?? "",
    input: ["text"],
    reasoning: false,
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: 128_000,
    maxTokens: 16_000,
  };
}

/** Users give an address with or without its version, and each client library expects one of the two. */
function addressFor(api: Api, baseUrl: string): string {
  const address = baseUrl.replace(/\/+$/, "");
  if (api === "anthropic-messages" || api === "mistral-conversations") return address.replace(/\/v1$/, "");
  if (new URL(address).pathname !== "/") return address;
  return `${address}/${api === "google-generative-ai" ? "v1beta" : "v1"}`;
}

function effortOf({ effort = "medium" }: Player): ThinkingLevel | undefined {
  if (effort === "off") return undefined;
  const level = EFFORTS.find((candidate) => candidate === effort.toLowerCase());
  return level ?? refuse(`The effort "${effort}" is unknown. Use off, ${EFFORTS.join(", ")}.`);
}
