import type { Player } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import type { Env } from "../env.ts";

type Tier = NonNullable<Player["tier"]>;

/** Claude Code's aliases, which stand for tiers 1 to 3 with every agent. */
export const ALIASES = ["haiku", "sonnet", "opus"] as const;

/** The built-in agent's providers, in the order that picks the default: key variables, and a model for each tier. */
const PROVIDERS: Record<string, { keys: string[]; tiers?: [string, string, string] }> = {
  anthropic: { keys: ["ANTHROPIC_API_KEY"], tiers: ["claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6"] },
  openai: { keys: ["OPENAI_API_KEY"], tiers: ["gpt-6-luna", "gpt-6.2-sol", "gpt-6.3-astra"] },
  google: {
    keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    tiers: ["gemini-flash-lite-latest", "gemini-flash-latest", "gemini-4-argon"],
  },
  xai: { keys: ["XAI_API_KEY"], tiers: ["grok-4.3", "grok-4.7", "grok-4.7"] },
  deepseek: { keys: ["DEEPSEEK_API_KEY"], tiers: ["deepseek-flash", "deepseek-v4-pro", "deepseek-v4-pro"] },
  mistral: {
    keys: ["MISTRAL_API_KEY"],
    tiers: ["mistral-small-latest", "mistral-medium-latest", "mistral-medium-latest"],
  },
  openrouter: { keys: ["OPENROUTER_API_KEY"] },
  groq: { keys: ["GROQ_API_KEY"] },
  cerebras: { keys: ["CEREBRAS_API_KEY"] },
  fireworks: { keys: ["FIREWORKS_API_KEY"] },
  together: { keys: ["TOGETHER_API_KEY"] },
  moonshotai: { keys: ["MOONSHOT_API_KEY"] },
  minimax: { keys: ["MINIMAX_API_KEY"] },
  zai: { keys: ["ZAI_API_KEY"] },
};

export interface ModelChoice {
  provider: string;
  id: string;
  /** Absent only with a `baseUrl`. */
  key?: string;
}

/** The player's tier, from its alias if it names one. Absent for a player with a model id, or with no wish. */
export function tierOf({ model, tier }: Player): Tier | undefined {
  if (!model || model === "inherit") return tier;
  const index = (ALIASES as readonly string[]).indexOf(model.toLowerCase());
  return index < 0 ? undefined : ((index + 1) as Tier);
}

/** The model that the player names outright, not by tier or alias. */
export function namedModel(player: Player): string | undefined {
  return tierOf(player) || player.model === "inherit" ? undefined : player.model || undefined;
}

export function providerWithKey(env: Env): string | undefined {
  return Object.keys(PROVIDERS).find((provider) => keyOf(provider, env));
}

export function withoutProviderKeys(env: Record<string, string>): Record<string, string> {
  const variables = Object.values(PROVIDERS).flatMap(({ keys }) => keys);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !variables.includes(name)));
}

export function standardModel(provider: string): string | undefined {
  return PROVIDERS[provider]?.tiers?.[1];
}

export function isKnownProvider(provider: string): boolean {
  return Object.hasOwn(PROVIDERS, provider);
}

/** The built-in agent's model. Refuses, with the remedy, if there is none or it lacks a key. */
export function chooseModel(player: Player, env: Env): ModelChoice {
  const named = namedModel(player);
  const { provider, id } = named ? splitModel(named, player, env) : modelOfTier(tierOf(player) ?? 2, env);
  const key = keyOf(provider, env);
  if (key || player.baseUrl) return { provider, id, key };
  const variable = PROVIDERS[provider]?.keys[0];
  if (variable) refuse(`The built-in agent has no key for ${provider}/${id}. Set ${variable}.`);
  const known = Object.keys(PROVIDERS).join(", ");
  return refuse(`The provider "${provider}" is unknown. Use one of ${known}, or give its address with --base-url.`);
}

function splitModel(model: string, player: Player, env: Env): ModelChoice {
  const [, provider, id] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  if (provider && id) return { provider: provider.toLowerCase(), id };
  // Claude Code's agent files give bare ids.
  const implied = model.startsWith("claude-") ? "anthropic" : player.baseUrl ? "local" : providerWithKey(env);
  return { provider: implied ?? refuse(`Name the provider of "${model}": --model <provider>/${model}.`), id: model };
}

function modelOfTier(tier: Tier, env: Env): ModelChoice {
  const provider =
    providerWithKey(env) ??
    refuse(
      "The built-in agent has no model. Set a provider's key, such as ANTHROPIC_API_KEY, OPENAI_API_KEY or " +
        "GEMINI_API_KEY, or name a local model with --model local/<id> --base-url <address>.",
    );
  const id = PROVIDERS[provider]?.tiers?.[tier - 1];
  return { provider, id: id ?? refuse(`${provider} has no default model. Name one with --model ${provider}/<id>.`) };
}

function keyOf(provider: string, env: Env): string | undefined {
  return PROVIDERS[provider]?.keys?.map((variable) => env[variable]?.trim()).find(Boolean);
}
