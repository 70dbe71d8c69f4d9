import type { Api, Model } from "@earendil-works/pi-ai";
import { isKnownProvider, standardModel } from "./models.ts";

const modules = new Map<string, Promise<unknown>>();

/** A part of pi. A repeated `import()` resolves its path again, which costs more than the rest of a start. */
export function load<Module>(part: string): Promise<Module> {
  const name = `@earendil-works/pi-ai/${part}`;
  if (!modules.has(name)) modules.set(name, import(name));
  return modules.get(name) as Promise<Module>;
}

export async function catalogueOf(provider: string): Promise<Model<Api>[]> {
  if (!isKnownProvider(provider)) return [];
  const catalogues = await load<Record<string, Record<string, Model<Api>>>>(`providers/${provider}.models`);
  return Object.values(catalogues[`${provider.toUpperCase()}_MODELS`] ?? {});
}

/** The list price of an input token, in dollars. A model that is not listed counts as the provider's standard one. */
export async function tokenPrice(provider: string, model: string | undefined): Promise<number | undefined> {
  const catalogue = await catalogueOf(provider);
  const [listed] = [model?.replace(/^.*\//, ""), standardModel(provider)].flatMap(
    (id) => catalogue.find((each) => each.id === id) ?? [],
  );
  return listed && listed.cost.input / 1e6;
}
