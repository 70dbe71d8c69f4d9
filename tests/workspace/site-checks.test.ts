import { expect, test } from "vitest";
import { never, scratchRepo, write } from "../support/site.ts";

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
