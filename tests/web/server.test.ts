import fs from "node:fs";
import { request } from "node:http";
import path from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { scratchTeam } from "../support/team.ts";
import { serve } from "./dashboard.ts";

/** Always to the dashboard's own port. `fetch` would not send another Host. */
function ask(url, route, { headers, body } = {}) {
  return new Promise((resolve, reject) => {
    request(url.origin + route, { method: body ? "POST" : "GET", headers }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: await text(response) }),
    )
      .on("error", reject)
      .end(body);
  });
}

async function served() {
  const team = await scratchTeam({ tasks: [{ id: "one" }, { id: "two" }] });
  await team.create();
  return { team, ...(await serve(team)) };
}

const NOTE = "/api/teams/scratch/operations/add_note";
const body = JSON.stringify({ task: "two", text: "Noted." });

test("requests without the token, or with a foreign Host or Origin, are refused and change nothing", async () => {
  const { team, url } = await served();
  expect(url.hostname).toBe("127.0.0.1");
  for (const [route, options] of [["/"], ["/app.js"], ["/api/teams"], ["/api/teams/scratch"], [NOTE, { body }]]) {
    for (const query of ["", "?token=", `${url.search.slice(0, -1)}!`])
      expect((await ask(url, route + query, options)).status).toBe(401);
    for (const headers of [
      { host: "shop.example" },
      { host: `localhost.shop.example:${url.port}` },
      { origin: "https://shop.example" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
    ])
      expect((await ask(url, route + url.search, { ...options, headers })).status).toBe(403);
  }
  expect(team.view().tasks[1].notes).toEqual([]);

  await ask(url, NOTE + url.search, { body, headers: { origin: url.origin } });
  expect(team.view().tasks[1].notes).toEqual([{ by: "user", text: "Noted." }]);
  const { headers } = await ask(url, `/${url.search}`);
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(headers["set-cookie"]).toBeUndefined();
});

test("after the first update, only what has changed is sent", async () => {
  const { team, url } = await served();
  const response = await fetch(`${url.origin}/api/teams/scratch${url.search}`);
  const input = Readable.fromWeb(response.body);
  const lines = createInterface({ input })[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);
  expect(await next()).toMatchObject({ facts: { goal: "Try it." }, tasks: [{ id: "one" }, { id: "two" }] });
  await team.operate("add_note", { task: "two", text: "Noted." });
  let update = await next();
  while (update.tasks.length === 0) update = await next();
  expect(update).toMatchObject({ tasks: [{ id: "two", notes: [{ text: "Noted." }] }], members: [] });
  expect(update.facts.goal).toBeUndefined();
  await lines.return();
  input.on("error", () => {}).destroy();
});

test("bad input is refused with its cause, and only screenshots are served from a team's folder", async () => {
  const { team, url } = await served();
  const api = (route, query = "", options = {}) => ask(url, `/api/teams/${route}${url.search}${query}`, options);
  const refusal = (words) => ({ status: 400, text: expect.stringContaining(words) });
  expect(await api("nobody")).toMatchObject(refusal('no team "nobody"'));
  expect(await api("scratch/diff", "&repo=0&from=--stat&to=HEAD")).toMatchObject(refusal("whole commit id"));
  expect(await api("scratch/operations/answer", "", { body: "{" })).toMatchObject(refusal("JSON"));
  expect(await api("scratch/operations/report", "", { body: "{}" })).toMatchObject(refusal('no tool "report"'));

  fs.mkdirSync(path.join(team.folder().dir, "screenshots"));
  fs.writeFileSync(path.join(team.folder().dir, "screenshots/0a.png"), "picture");
  expect(await api("scratch/screenshots/0a.png")).toMatchObject({
    text: "picture",
    headers: { "content-type": "image/png" },
  });
  expect((await api("scratch/screenshots/..%2Fjournal.db")).status).toBe(404);
});

test("a port that is taken or is none exits 2, and an interrupt ends it although a page is connected", async () => {
  const { team, url, run } = await served();
  expect(await team.cli("web", "--port", url.port)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(url.port),
  });
  expect((await team.cli("web", "--port", "70000")).code).toBe(2);
  await fetch(`${url.origin}/api/teams/scratch${url.search}`);
  run.child.kill("SIGINT");
  expect(await run).toMatchObject({ code: 0, stdout: `${url}\n` });
});
