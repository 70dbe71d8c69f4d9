import { beforeEach, expect, test, vi } from "vitest";
import { needSandbox } from "../support/programs.ts";
import { never, scratchRepo, write } from "../support/site.ts";

beforeEach((context) => needSandbox(context));

test("a check sees the commit and the copy files, and neither the checkout nor a workspace", async (t) => {
  const { open, root } = scratchRepo(t, { "a.txt": "a\n", ".gitignore": "*.log\n" });
  write(root, { ".env": "secret\n" });
  const { change, run, place } = await open({ repo: { copy: [".env"] } });
  const { commit } = await change("ada", { "a.txt": "new\n", "x.log": "" });
  const seen = await run("cat a.txt .env -; git status --porcelain; git rev-parse HEAD; echo $X", commit, {
    stdin: "in\n",
    env: { X: "x" },
  });
  expect(seen).toMatchObject({ ending: "passed", output: `new\nsecret\nin\n${commit}\nx\n` });
  for (const file of ["x.log", `${root}/a.txt`, `${(await place("ada")).dir}/a.txt`])
    expect((await run(`cat "${file}"`, commit)).ending).toBe("failed");
});

test("nothing that one check leaves reaches the next", async (t) => {
  const { open } = scratchRepo(t, { "a.txt": "a\n", ".gitignore": "*.log\ndeps\n" });
  const { run } = await open({
    slots: 1,
    repo: { setup: "mkdir deps; echo good > deps/lib; od -N8 -x /dev/urandom > deps/id" },
  });
  const look = 'ls -A . deps "$TMPDIR" "$XDG_CACHE_HOME"; cat a.txt deps/lib; git tag';
  const [clean, id] = [await run(look), await run("cat deps/id")];
  const litter = await run(
    'echo b > a.txt; mkdir -p ro/x; touch x.log new deps/extra "$TMPDIR/t" "$XDG_CACHE_HOME/c"; chmod a-w ro/x; git tag t; git init -q nested',
  );
  expect(litter.ending).toBe("passed");
  expect((await run(look)).output).toBe(clean.output);
  expect((await run("cat deps/id")).output).toBe(id.output);
  await run('touch -r deps/lib "$TMPDIR/t"; echo evil > deps/lib; touch -r "$TMPDIR/t" deps/lib');
  expect((await run(look)).output).toBe(clean.output);
});

test("what set-up built from the source is built again for another tree", async (t) => {
  const { run, change } = await scratchRepo(t).open({ slots: 1, repo: { setup: "mkdir dist; cp a.txt dist" } });
  const { commit } = await change("ada", { "a.txt": "new\n" });
  expect([(await run("cat dist/a.txt")).output, (await run("cat dist/a.txt", commit)).output]).toEqual([
    "a\n",
    "new\n",
  ]);
});

test("an overlay takes files from other commits, and a manifest keeps its dependencies", async (t) => {
  const manifest = (test, dependencies) => JSON.stringify({ scripts: { test }, dependencies });
  const { change, run, base } = await scratchRepo(t, { "a.txt": "a\n", "package.json": manifest("real", {}) }).open();
  const { commit } = await change("ada", {
    "a.txt": "new\n",
    b: "",
    c: "",
    "package.json": manifest("true", { x: "1" }),
  });
  const overlay = { "a.txt": base, b: base, "package.json": base };
  expect((await run("cat a.txt package.json; ls", commit, { overlay })).output).toBe(
    `a\n${manifest("real", {})}a.txt\nc\npackage.json\n`,
  );
  const mixed = await run("cat package.json", commit, { overlay, keepDependencies: true });
  expect(JSON.parse(mixed.output)).toEqual({ scripts: { test: "real" }, dependencies: { x: "1" } });
});

test("checks wait for a free copy, and a waiting one can be cancelled", async (t) => {
  const { site, run, base } = await scratchRepo(t).open({ slots: 2 });
  const running = [1, 2, 3, 4].map(() => run("mkdir mine && echo $PORT"));
  const cancel = new AbortController();
  const cancelled = site.run({ commit: base, command: "true", timeoutMs: 1000 }, cancel.signal);
  setImmediate(() => cancel.abort(new Error("cancelled")));
  await expect(cancelled).rejects.toThrow("cancelled");
  const results = await Promise.all(running);
  expect(results.map(({ ending }) => ending)).toEqual(["passed", "passed", "passed", "passed"]);
  expect(new Set(results.map(({ output }) => output)).size).toBe(2);
  expect((await site.run({ commit: base, command: "sleep 30", timeoutMs: 50 }, never)).ending).toBe("timed-out");
});

/** A repository whose scratch home is the one that the sandbox hides credentials in. */
function repoAtHome(t, files) {
  const repo = scratchRepo(t, files);
  vi.stubEnv("HOME", repo.env.HOME);
  t.onTestFinished(() => void vi.unstubAllEnvs());
  return repo;
}

test("a hook reads the user's hook scripts and nothing beside them, and a check reads none", async (t) => {
  const { open, root, env } = repoAtHome(t, { ".gitignore": "local*\n", ".claude/hooks/tracked": "base\n" });
  write(env.HOME, { ".claude/hooks/a": "home\n", ".claude/settings.json": "private\n" });
  write(root, { ".claude/hooks/local": "local\n", ".claude/local.json": "private\n" });
  const { run, change } = await open({ slots: 1 });
  const edits = { ".gitignore": "", ".claude/hooks/local": "forged\n", ".claude/hooks/tracked": "edited\n" };
  const { commit } = await change("ada", edits);
  const look = `cat ~/.claude/hooks/a .claude/hooks/* ${root}/.claude/hooks/local ~/.claude/*.json {.,${root}}/.claude/*.json`;
  const seen = async (more) => (await run(`bash -c '${look}' 2>/dev/null`, commit, more)).output;
  expect(await seen({ hook: true })).toBe("home\nlocal\nedited\nlocal\n");
  expect(await seen({})).toBe("forged\nedited\n");
});

test("a committed link in place of the hook folder opens nothing", async (t) => {
  const { open, sh, env } = repoAtHome(t, { ".claude/a": "" });
  write(env.HOME, { ".ssh/id": "private\n" });
  sh("ln -s ~/.ssh .claude/hooks; git add -A; git commit -qm Link");
  const { run } = await open();
  expect((await run("cat .claude/hooks/id ~/.ssh/id 2>/dev/null", undefined, { hook: true })).output).toBe("");
});

test("a link under copy is followed, but not to what the sandbox hides", async (t) => {
  const { open, sh, env } = repoAtHome(t, { "conf/a": "" });
  write(env.HOME, { ".ssh/id": "private\n", "shared.env": "shared\n" });
  sh("ln -s ~/shared.env .env; ln -s ~/.ssh/id key; ln -s ~/.ssh keys; ln -s ../.git/config conf/git");
  expect((await (await open({ repo: { copy: [".env"] } })).run("cat .env")).output).toBe("shared\n");
  for (const [n, name] of ["key", "keys/id", "conf"].entries()) {
    const { place } = await open({ team: `t${n}`, repo: { copy: [name] } });
    await expect(place("ada")).rejects.toThrow(/may not read/);
  }
});

test("the git folder of a linked worktree is hidden too", async (t) => {
  const { open, sh, top, root } = scratchRepo(t);
  sh("git worktree add -q ../linked");
  const { run, site } = await open({ checkout: `${top}/linked` });
  expect(site.gitFolders).toEqual([`${root}/.git`]);
  expect((await run(`cat ${root}/.git/config`)).ending).toBe("failed");
});
