import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Env } from "../env.ts";
import { ifMissing } from "./disk.ts";
import { fields, type Git, userGit } from "./git.ts";

export type Config = [key: string, value: string][];

/** What the store and the workspaces take over from the user's git. Nothing else of their config applies. */
export interface GitSettings {
  /** The object format, identity, line endings and LFS. */
  common: Config;
  /** Signing, and how a partial clone reaches its remote. Members never see it. */
  private: Config;
  sign: boolean;
  lfs: boolean;
  /** The names of the user's other clean filters. */
  filters: string[];
  /** The user's own ignore patterns, from outside the tree. */
  excludes: string;
}

const COMMON = /^((user|author|committer)\.(name|email)|core\.(autocrlf|eol|ignorecase|precomposeunicode))$/;
const SIGNING = /^(user\.signingkey|gpg\..+)$/;
const FETCHING = /^(remote\..+\.(url|promisor|partialclonefilter)|(credential|url|http)\..+|core\.sshcommand)$/;

const LFS: Config = [
  ["filter.lfs.process", "git-lfs filter-process"],
  ["filter.lfs.required", "true"],
  ["lfs.skipdownloaderrors", "true"],
];

/** Without a checkout, `dir` is a folder in which git reads only the user's global config. */
export async function readGitSettings(dir: string, checkout: string | undefined, env: Env): Promise<GitSettings> {
  const git = checkout ? userGit(checkout, env) : userGit(dir, { ...env, GIT_CEILING_DIRECTORIES: path.dirname(dir) });
  const [listed, local] = await Promise.all([
    git(["config", "-z", "--list"]),
    checkout ? git(["rev-parse", "--path-format=absolute", "--git-path", "info/exclude"]) : undefined,
  ]);
  const config: Config = fields(listed).map((field) => {
    const end = field.indexOf("\n");
    return end < 0 ? [field, "true"] : [field.slice(0, end), field.slice(end + 1)];
  });
  const values = new Map(config);
  const pick = (keys: RegExp): Config => config.filter(([key]) => keys.test(key));
  const lfs = pick(/^filter\.lfs\./).length > 0;
  const partial = pick(/^remote\..+\.promisor$/).length > 0;
  const global = values.has("core.excludesfile")
    ? await configuredPath(git, checkout ?? dir, "core.excludesfile")
    : path.join(env.XDG_CONFIG_HOME || `${env.HOME}/.config`, "git/ignore");
  const excludes = await Promise.all([global, local?.text].map((file) => file && readText(file)));
  return {
    common: [
      ["user.name", "Ropeteam"],
      ["user.email", env.EMAIL || "ropeteam@localhost"],
      ...pick(COMMON),
      ...(lfs ? LFS : []),
    ],
    private: [...pick(SIGNING), ...(partial ? pick(FETCHING) : [])],
    sign: /^(true|yes|on|1)$/i.test(values.get("commit.gpgsign") ?? ""),
    lfs,
    filters: config.flatMap(([key]) => /^filter\.(?!lfs\.)(.+)\.(?:clean|process)$/.exec(key)?.[1] ?? []),
    excludes: excludes.map((text) => `${text ?? ""}\n`).join(""),
  };
}

async function configuredPath(git: Git, cwd: string, key: string): Promise<string> {
  const { text } = await git(["config", "--type=path", key]);
  return text && path.resolve(cwd, text);
}

/** Git skips a byte order mark only at the start of a file, and these are joined. */
async function readText(file: string): Promise<string> {
  return new TextDecoder().decode(await readFile(file).catch(ifMissing));
}

/** A repository's `config` file. `sample` is one of its object ids, whose length tells the hash function. */
export function configFile(sample: string, config: Config): string {
  const format: Config = sample.length === 64 ? [["extensions.objectformat", "sha256"]] : [];
  const all: Config = [
    ["core.repositoryformatversion", `${format.length}`],
    ...format,
    ["gc.auto", "0"],
    ["maintenance.auto", "false"],
    ...config,
  ];
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return all
    .map(([key, value]) => {
      const [section, ...middle] = key.split(".");
      const name = middle.pop();
      return `[${section}${middle.length > 0 ? ` ${quote(middle.join("."))}` : ""}]\n\t${name} = ${quote(value)}\n`;
    })
    .join("");
}

/** Variables that give git this config, and none of the machine's or the user's. */
export function configEnvironment(config: Config): Env {
  const pairs = config.flatMap(([key, value], n) => [
    [`GIT_CONFIG_KEY_${n}`, key],
    [`GIT_CONFIG_VALUE_${n}`, value],
  ]);
  return {
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_PARAMETERS: undefined,
    GIT_CONFIG_COUNT: `${config.length}`,
    ...Object.fromEntries(pairs),
  };
}
