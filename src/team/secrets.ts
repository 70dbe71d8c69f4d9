import { readFile } from "node:fs/promises";
import path from "node:path";
import { parseEnv } from "node:util";
import type { Plan } from "../core/plan.ts";
import type { Env } from "../env.ts";
import { redactSecrets } from "../workspace/environment.ts";

/** A project's own settings are full of passwords such as "postgres", which members must be able to write. */
const SHORTEST_COPIED = 16;

/** Masks the secrets of the environment, and those in the `.env` files that workspaces are given. */
export async function secretMask({ root, repos }: Plan, env: Env): Promise<(text: string) => string> {
  const files = repos.flatMap(({ name, copy }) => copy.map((file) => path.resolve(root, name, file)));
  const contents = await Promise.all(
    // Such a name may also be a folder, or absent.
    files.filter((file) => /\.env\b/.test(path.basename(file))).map((file) => readFile(file).catch(() => undefined)),
  );
  const copied = contents.map((bytes) =>
    Object.fromEntries(
      Object.entries(parseEnv(new TextDecoder().decode(bytes))).filter(
        ([, value = ""]) => value.length >= SHORTEST_COPIED,
      ),
    ),
  );
  return redactSecrets(env, ...copied);
}
