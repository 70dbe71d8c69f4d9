// A stand-in for GitHub's API on loopback, after its REST documentation, with a bare repository as the remote.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const PAGE = 2;
const NOT_FOUND = [404, { message: "Not Found" }];

/** Points the team's `gh` at it. `gh` speaks plain HTTP to github.localhost, and every request goes to the proxy. */
export async function standInForGitHub(team, gh) {
  const bare = path.join(team.cwd, "../remote.git");
  const remote = (...args) => execFileSync("git", args, { cwd: bare, env: team.env, encoding: "utf8" }).trim();
  team.git("init", "-qb", "main", "--bare", bare);
  team.git("remote", "add", "origin", "http://github.localhost/acme/shop.git");
  team.git("config", "remote.origin.pushurl", bare);
  team.git("push", "-q", "origin", "main");
  const hub = {
    bare,
    remote,
    defaultBranch: "main",
    pulls: [],
    reviews: [],
    comments: [],
    runs: {},
    statuses: {},
    logs: {},
    permissions: {},
    looks: 0,
    outages: 0,
  };

  const shown = (pull) => ({ ...pull, head: { label: pull.head, sha: remote("rev-parse", pull.head.split(":")[1]) } });
  function open(body) {
    if (!remote("branch", "--list", body.base))
      return [
        422,
        { message: "Validation Failed", errors: [{ resource: "PullRequest", field: "base", code: "invalid" }] },
      ];
    const number = hub.pulls.length + 1;
    hub.pulls.push({ ...body, number, state: "open", html_url: `http://github.localhost/acme/shop/pull/${number}` });
    return [201, shown(hub.pulls.at(-1))];
  }
  const routes = {
    "POST /graphql": () => [
      200,
      {
        data: {
          repository: { url: "http://github.localhost/acme/shop", defaultBranchRef: { name: hub.defaultBranch } },
        },
      },
    ],
    "GET pulls": (_, { searchParams }) => [
      200,
      hub.pulls
        .filter(({ head, state }) => head === searchParams.get("head") && state === searchParams.get("state"))
        .map(shown),
    ],
    "POST pulls": (_, __, body) => open(body),
    "PATCH pulls/(\\d+)": (number, _, body) => [200, shown(Object.assign(hub.pulls[number - 1], body))],
    "GET pulls/(\\d+)": (number) => {
      hub.looks++;
      return hub.outages-- > 0 ? [502, { message: "Bad Gateway" }] : [200, shown(hub.pulls[number - 1])];
    },
    "GET pulls/\\d+/reviews": () => [200, hub.reviews],
    "GET pulls/\\d+/reviews/(\\d+)/comments": (id) => [
      200,
      hub.reviews.find((review) => review.id === Number(id)).comments ?? [],
    ],
    "GET issues/\\d+/comments": () => [200, hub.comments],
    "GET commits/(\\w+)/check-runs": (sha) => [
      200,
      { total_count: hub.runs[sha]?.length ?? 0, check_runs: hub.runs[sha] ?? [] },
    ],
    "GET commits/(\\w+)/status": (sha) => [200, { sha, statuses: hub.statuses[sha] ?? hub.statuses.every ?? [] }],
    "GET actions/jobs/(\\d+)/logs": (id) => [302, "", { location: `http://api.github.localhost/download/${id}` }],
    "GET /download/(\\d+)": (id) => [200, hub.logs[id], { "content-type": "text/plain" }],
    "GET collaborators/(.+)/permission": (login) =>
      hub.permissions[login] ? [200, { permission: hub.permissions[login] }] : NOT_FOUND,
  };

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://api.github.localhost");
    const line = `${request.method} ${url.pathname.replace("/repos/acme/shop/", "")}`;
    const [pattern, route] = Object.entries(routes).find(([pattern]) => new RegExp(`^${pattern}$`).test(line)) ?? [];
    const body = request.method === "GET" ? undefined : await json(request);
    let [status, reply, headers = {}] = route?.(new RegExp(`^${pattern}$`).exec(line)[1], url, body) ?? NOT_FOUND;
    if (Array.isArray(reply)) {
      const page = Number(url.searchParams.get("page") ?? 1);
      url.searchParams.set("page", page + 1);
      if (reply.length > page * PAGE) headers.link = `<${url}>; rel="next"`;
      reply = reply.slice((page - 1) * PAGE, page * PAGE);
    }
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof reply === "string" ? reply : JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const proxy = `http://127.0.0.1:${server.address().port}`;
  Object.assign(team.env, {
    PATH: team.env.PATH + path.delimiter + path.dirname(gh),
    GH_HOST: "github.localhost",
    GH_TOKEN: "not-a-real-token",
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: "127.0.0.1",
  });
  return hub;
}
