import fs from "node:fs";
import { expect, test } from "vitest";
import { cleanEnvironment, redactSecrets } from "../../src/workspace/environment.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const SECRETS = {
  ANTHROPIC_API_KEY: "fake-anthropic",
  CLAUDE_CODE_OAUTH_TOKEN: "fake-anthropic-longer",
  AWS_SECRET_ACCESS_KEY: "fake+aws/(key)",
  ROPETEAM_CLUSTER_KEY: "fake-cluster",
  PGPASSWORD: 'fake"quoted',
  npm_config__authToken: "fake-registry",
  DATABASE_URL: "postgres://me:fake-database@localhost/db",
  ODD_NAME: `sk-${"x".repeat(24)}`,
};
const SETTINGS = {
  HOME: "/home/me",
  EMPTY: "",
  HTTPS_PROXY: "http://me:fake-proxy@localhost:3128",
  NODE_EXTRA_CA_CERTS: "/etc/ca.pem",
  npm_config_registry: "http://localhost:4873/",
  COREPACK_INTEGRITY_KEYS: "0",
  GIT_AUTHOR_NAME: "Me",
  MAX_THINKING_TOKENS: "1000",
  GOFLAGS: "-mod=mod",
};

test("secrets and inherited state go, and settings stay", () => {
  const names = ["GIT_DIR", "GIT_INDEX_FILE", "NODE_TEST_CONTEXT", "npm_lifecycle_event", "npm_config_local_prefix"];
  const state = Object.fromEntries(names.map((name) => [name, "x"]));
  expect(cleanEnvironment({ ...SECRETS, ...state, ...SETTINGS, UNSET: undefined }, "/home/me/app")).toEqual(SETTINGS);
});

test("nothing leads back to the checkout, even through a link", () => {
  const dir = scratchFolder({ "app/bin/tool": "" });
  fs.symlinkSync(`${dir}/app`, `${dir}/link`);
  const env = {
    PATH: `${dir}/app/node_modules/.bin:/envs/app/bin:${dir}/link/bin:${dir}/app-tools:/usr/bin`,
    VIRTUAL_ENV: "/envs/app",
    PYTHONPATH: `${dir}/app`,
    NODE_PATH: `/opt/lib:${dir}/app/lib`,
    NODE_OPTIONS: `--require=${dir}/app/setup.js`,
  };
  expect(cleanEnvironment(env, `${dir}/app`)).toEqual({ PATH: `${dir}/app-tools:/usr/bin`, NODE_PATH: "/opt/lib" });
});

test("secrets are masked whole, also in JSON, and ordinary words are not", () => {
  const redact = redactSecrets({ ...SECRETS, ...SETTINGS, USE_AUTH: "true" });
  for (const secret of [...Object.values(SECRETS), "fake-database", "fake-proxy"]) {
    expect(redact(`${secret} ${JSON.stringify(secret)}`)).toBe('[redacted] "[redacted]"');
  }
  expect(redact("true in /home/me")).toBe("true in /home/me");
});
