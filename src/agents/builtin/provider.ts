import type { Api, Model, ProviderStreams, ThinkingLevel } from "@earendil-works/pi-ai";
import type { Player } from "../../core/plan.ts";
import { refuse } from "../../core/refusal.ts";
import type { Env } from "../../env.ts";
import { catalogueOf, load } from "../catalogue.ts";
import { chooseModel } from "../models.ts";

/** A model, and all that is needed to call it. */
export interface Connection {
  model: Model<Api>;
  stream: ProviderStreams["streamSimple"];
  apiKey: string;
  reasoning?: ThinkingLevel;
  /** False for a model that pi's catalogue lacks. */
  priced: boolean;
}

const CHAT = "openai-completions";
const RESPONSES = "openai-responses";
const EFFORTS: ThinkingLevel[] = ["minimal", "low", "medium", "high", "xhigh", "max"];

/** Loads only the one provider and wire format that the player needs. */
export async function connect(player: Player, env: Env): Promise<Connection> {
  const { provider, id, key } = chooseModel(player, env);
  const catalogue = await catalogueOf(provider);
  const listed = catalogue.find((model) => model.id === id);
  // Of a provider's several formats, chat completions serves the most models.
  const sibling = catalogue.find(({ api }) => api === CHAT) ?? catalogue[0];
  const found = listed ?? unlisted(provider, id, sibling);
  const model = player.baseUrl ? redirect(found, player.baseUrl, sibling?.api === CHAT) : found;
  const { streamSimple } = await load<ProviderStreams>(`api/${model.api}`);
  // The client libraries insist on a key, and would look for one in this process's environment.
  return { model, stream: streamSimple, apiKey: key ?? "none", reasoning: effortOf(player), priced: !!listed };
}

function unlisted(provider: string, id: string, sibling: Model<Api> | undefined): Model<Api> {
  return {
    id,
    name: id,
    provider,
    api: sibling?.api ?? CHAT,
    baseUrl: sibling?.baseUrl ?? "",
    input: ["text"],
    reasoning: false,
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: 128_000,
    maxTokens: 16_000,
  };
}

/** Proxies and local servers all speak chat completions, and few speak Responses. An address may name either. */
function redirect(model: Model<Api>, baseUrl: string, offersChat: boolean): Model<Api> {
  const [ending = "", named] = /\/(responses|chat\/completions)\/?$/.exec(baseUrl) ?? [];
  const host =
    URL.parse(baseUrl)?.host || refuse(`"${baseUrl}" is no address. Give one that starts with http:// or https://.`);
  const isHome = host.endsWith(URL.parse(model.baseUrl)?.host ?? "/");
  const usual = !isHome && (offersChat || model.api === RESPONSES) ? CHAT : model.api;
  const api = named ? (named === "responses" ? RESPONSES : CHAT) : usual;
  const address = addressFor(api, baseUrl.slice(0, baseUrl.length - ending.length));
  // A model's quirks are those of one format.
  return { ...model, api, baseUrl: address, compat: api === model.api ? model.compat : undefined };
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
