// GitHub, through the user's own `gh` and its login. Ropeteam never sees the token.
import { execFile } from "node:child_process";
import { Refusal } from "../core/refusal.ts";
import type { Env } from "../env.ts";

const TIMEOUT_MS = 120_000;
const OUTPUT_BYTES = 64 * 1024 * 1024;

/** `status` is the HTTP status, if GitHub answered. */
export class GitHubRefusal extends Refusal {
  status?: number;
}

/** One repository. Paths are those below `repos/<owner>/<name>/` in the REST API. */
export interface GitHub {
  owner: string;
  defaultBranch?: string;
  text(path: string): Promise<string>;
  get<Value>(path: string): Promise<Value>;
  /** Every page. `field` names the list, where the reply is an object. */
  list<Item>(path: string, field?: string): Promise<Item[]>;
  send<Value>(method: "POST" | "PATCH", path: string, body: unknown): Promise<Value>;
}

/** The repository that `gh` itself would open a pull request in. For a fork, that is its `upstream` remote. */
export async function openGitHub(root: string, userEnv: Env): Promise<GitHub> {
  const env = {
    ...userEnv,
    GH_PROMPT_DISABLED: "1",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_FORCE_TTY: "",
    CLICOLOR_FORCE: "0",
  };
  const gh = (args: string[], input = ""): Promise<string> =>
    new Promise((resolve, reject) => {
      const options = { cwd: root, env, timeout: TIMEOUT_MS, maxBuffer: OUTPUT_BYTES };
      execFile("gh", args, options, (error, stdout, stderr) =>
        error ? reject(refusalOf(error, stdout, stderr)) : resolve(stdout),
      )
        .stdin?.on("error", () => {})
        .end(input);
    });
  const { url, defaultBranchRef } = JSON.parse(await gh(["repo", "view", "--json", "url,defaultBranchRef"]));
  const { host, pathname } = new URL(url);
  const api = (path: string, flags: string[] = [], input?: string): Promise<string> =>
    gh(["api", "--hostname", host, `repos${pathname}/${path}`, ...flags], input);
  return {
    owner: pathname.split("/")[1] ?? "",
    defaultBranch: defaultBranchRef?.name,
    text: (path) => api(path),
    get: async (path) => JSON.parse(await api(path)),
    async list(path, field = "") {
      const lines = await api(path, ["--paginate", "--jq", `.${field}[] | tojson`]);
      return lines.split("\n").flatMap((line) => (line.trim() ? [JSON.parse(line)] : []));
    },
    send: async (method, path, body) =>
      JSON.parse(await api(path, ["--method", method, "--input", "-"], JSON.stringify(body))),
  };
}

function refusalOf(error: Error & { code?: unknown }, stdout: string, stderr: string): GitHubRefusal {
  if (error.code === "ENOENT") {
    return new GitHubRefusal('GitHub\'s command "gh" is not on the PATH. Install it, and run "gh auth login".');
  }
  // The reply's body says which field GitHub objects to.
  const refusal = new GitHubRefusal(`gh failed: ${stderr.trim() || error.message}\n${stdout.slice(0, 1000)}`.trim());
  refusal.status = Number(/\bHTTP (\d{3})\b/.exec(stderr)?.[1]) || undefined;
  return refusal;
}
