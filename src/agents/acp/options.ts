import type { SessionConfigOption, SetSessionConfigOptionResponse } from "@agentclientprotocol/sdk";
import type { Player } from "../../core/plan.ts";
import { namedModel, tierOf } from "../models.ts";
import type { Connection } from "./connection.ts";

/** The vendors' model families, for tiers 1 to 3. */
const FAMILIES = [/haiku|luna|flash-lite/, /sonnet|-sol\b|flash(?!-lite)/, /opus|astra|gemini.*-pro\b/];

interface Choice {
  id: string;
  current: string;
  values: string[];
}

/** Sets the player's model and effort among those that the agent offers. Gives the model in use, if the agent names it. */
export async function chooseOptions(
  agent: Connection,
  sessionId: string,
  player: Player,
  offered: SessionConfigOption[],
): Promise<string | undefined> {
  let options = offered;
  async function set({ id, current }: Choice, value: string): Promise<void> {
    if (value === current) return;
    const params = { sessionId, configId: id, value };
    options = (await agent.request<SetSessionConfigOptionResponse>("session/set_config_option", params)).configOptions;
  }

  const models = choiceOf(options, "model");
  const named = namedModel(player);
  if (named && !models) throw new Error(`It offers no choice of model. Drop "${named}", or name it in the command.`);
  if (models) await set(models, named ? byName(models, named) : byTier(models, tierOf(player)));
  // The efforts on offer depend on the model, and some models have none.
  const efforts = choiceOf(options, "thought_level");
  const effort = player.effort?.toLowerCase() ?? "";
  if (efforts?.values.includes(effort)) await set(efforts, effort);
  return choiceOf(options, "model")?.current;
}

function choiceOf(options: SessionConfigOption[], category: string): Choice | undefined {
  const option = options.find((candidate) => candidate.category === category);
  if (option?.type !== "select") return undefined;
  const values = option.options.flatMap((entry) => ("group" in entry ? entry.options : [entry]).map((it) => it.value));
  return { id: option.id, current: option.currentValue, values };
}

/** Agents differ in whether an id has its provider in front. An unknown name is left for the agent to refuse. */
function byName({ current, values }: Choice, named: string): string {
  if (values.includes(named)) return named;
  return [current, ...values].find((id) => id.endsWith(`/${named}`) || named.endsWith(`/${id}`)) ?? named;
}

/** The newest model of the tier from the user's provider. A user's model of no known family stays. */
function byTier({ current, values }: Choice, tier: number | undefined): string {
  const family = FAMILIES[(tier ?? 0) - 1];
  if (!family || family.test(current) || !FAMILIES.some((known) => known.test(current))) return current;
  const maker = /^.*\/[a-z]*|^[a-z]*/.exec(current)?.[0] ?? "";
  const version = (id: string): string => id.match(/\d+/g)?.join(".") ?? "";
  const newestFirst = (a: string, b: string): number =>
    version(b).localeCompare(version(a), "en", { numeric: true }) || a.length - b.length;
  return values.filter((id) => id.startsWith(maker) && family.test(id)).sort(newestFirst)[0] ?? current;
}
