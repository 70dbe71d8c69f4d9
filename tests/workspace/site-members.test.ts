import { existsSync, readdirSync, rmSync } from "node:fs";
import path from "node:path";
import { beforeEach, expect, test } from "vitest";
import { needSandbox } from "../support/programs.ts";
import { checksum, paths, read, scratchRepo, write } from "../support/site.ts";

beforeEach((context) => needSandbox(context));

test("a snapshot holds the working files, whatever the member did with git", async (t) => {
  const { open, sh, root } = scratchRepo(t, { "a.txt": "a\n", "b.txt": "b\n", ".gitignore": "*.log\n" });
  write(root, { ".env": "KEY=1\n" });
  const before = checksum(root);
  const { place, snapshot, store, base } = await open({ repo: { copy: [".env", "absent"] } });
  const { dir } = await place("ada");
  expect(read(dir, ".env")).toBe("KEY=1\n");
  expect(sh("git status --porcelain; git rev-parse HEAD", dir)).toBe(base);
  sh(
    "echo c > c.txt; echo x > x.log; git add -f .; git commit -qm Mine; git switch -qc other; echo A > a.txt; rm b.txt",
    dir,
  );
  const made = await snapshot("ada");
  expect(made.changes.map(({ path, kind }) => `${kind} ${path}`)).toEqual([
    "edited a.txt",
    "deleted b.txt",
    "added c.txt",
  ]);
  expect(store(`log -1 --format='%P %an %s' ${made.commit}`)).toBe(`${base} Test User Work of ada`);
  expect(checksum(root)).toBe(before);
});

test("files, commits and stashes are saved before a workspace is reused", async (t) => {
  const { open, sh } = scratchRepo(t, { "a.txt": "a\n", ".gitignore": "*.log\n" });
  const { site, place, store } = await open();
  const { dir } = await place("ada");
  expect(await site.save("ada")).toBeUndefined();
  sh(
    "echo committed > a.txt; git commit -qam Mine; echo one > a.txt; git stash -q; echo two > u; git stash -qu; echo dirty > new; echo > x.log",
    dir,
  );
  const own = sh("git rev-parse HEAD stash@{0} stash@{1}", dir).split("\n");
  const saved = await site.save("ada");
  await site.release("ada");
  expect((await place("bob")).dir).toBe(dir);
  expect(readdirSync(dir).sort()).toEqual([".git", ".gitignore", "a.txt"]);
  expect(sh("git stash list; git status --porcelain", dir)).toBe("");
  store("gc -q --prune=now");
  expect(own.map((commit) => store(`show ${commit}:a.txt`))).toEqual(["committed", "committed", "one"]);
  expect(store(`show ${saved}:new`)).toBe("dirty");
});

test("the same placement keeps the work, and a new one shows earlier work as uncommitted", async (t) => {
  const { open, sh } = scratchRepo(t);
  const { place, change, base, store } = await open();
  const first = await change("ada", { "a.txt": "first\n", "b.txt": "b\n" });
  const { dir } = await place("ada");
  write(dir, { "late.txt": "late\n" });
  expect(read((await place("ada")).dir, "late.txt")).toBe("late\n");
  expect((await place("ada", base, { id: "again", files: first.commit })).dir).toBe(dir);
  expect(sh("git status --porcelain", dir)).toBe(" M a.txt\n?? b.txt");
  expect(store("log --all --format= --name-only")).toContain("late.txt");
});

test("reopening survives stale locks, a half-made workspace and a deleted one", async (t) => {
  const { open, sh } = scratchRepo(t);
  const first = await open();
  await first.change("ada", { "b.txt": "saved\n" });
  const bob = await first.place("bob");
  const ada = await first.place("ada");
  write(bob.dir, { "c.txt": "never saved\n", "../index.lock": "", "../../3/work/junk": "", "../../3/draft/HEAD": "" });
  rmSync(path.dirname(ada.dir), { recursive: true });

  const second = await open();
  expect(paths(await second.snapshot("bob"))).toEqual(["c.txt"]);
  expect(read((await second.place("ada")).dir, "b.txt")).toBe("saved\n");
  expect(sh("git status --porcelain; ls", (await second.place("eve")).dir)).toBe("a.txt");
  rmSync(bob.dir, { recursive: true });
  expect(paths(await second.snapshot("bob"))).toEqual(["c.txt"]);
  rmSync(`${bob.dir}/.git`, { recursive: true });
  expect(sh("git status --porcelain", (await second.place("bob")).dir)).toBe("?? c.txt");
});

test("set-up runs again only when a manifest changes, and its output never lands", async (t) => {
  const { open } = scratchRepo(t, { "package.json": "{}\n", "a.txt": "a\n" });
  const setup = "mkdir -p deps; echo run >> deps/runs; echo touched >> a.txt";
  const { site, place, change, snapshot } = await open({ repo: { setup } });
  expect(paths(await change("ada", { "b.txt": "b\n", "deps/more": "" }))).toEqual(["b.txt"]);
  await site.release("ada");
  const { dir } = await place("bob");
  expect(read(dir, "deps/runs")).toBe("run\n");
  write(dir, { "package.json": '{"name":"x"}\n', "a.txt": "mine\n" });
  await place("bob");
  await place("bob");
  expect([read(dir, "deps/runs"), read(dir, "a.txt")]).toEqual(["run\nrun\n", "mine\n"]);
  expect(paths(await snapshot("bob"))).toEqual(["a.txt", "package.json"]);
});

test("a failed set-up stops the placement and breaks the check", async (t) => {
  const { place, run } = await scratchRepo(t).open({ repo: { setup: "echo no-$((40+2)); exit 1" } });
  await expect(place("ada")).rejects.toThrow("no-42");
  await expect(place("ada")).rejects.toThrow("no-42");
  expect(await run("true")).toMatchObject({ ending: "broken", output: expect.stringContaining("no-42") });
});

test("warmed workspaces are set up once, and each has its own ports and temporary folder", async (t) => {
  const { site, place, base, dir } = await scratchRepo(t).open({ repo: { setup: "echo run >> runs" } });
  site.warm(base, 2);
  await expect.poll(() => read(dir, "members/2/work/runs"), { timeout: 20_000 }).toBe("run\n");
  const all = await Promise.all(["ada", "bob", "eve"].map((member) => place(member)));
  expect(all.map(({ dir }) => read(dir, "runs"))).toEqual(["run\n", "run\n", "run\n"]);
  expect(new Set(all.flatMap(({ env, tmp }) => [env.PORT, tmp])).size).toBe(6);
});

test("changes that the role may not land are dropped, but saved", async (t) => {
  const { change, site, store } = await scratchRepo(t).open();
  const made = await change("ada", { "a.txt": "code\n", "notes.md": "n\n" }, { keep: (file) => file.endsWith(".md") });
  expect([paths(made), made.dropped]).toEqual([["notes.md"], ["a.txt"]]);
  expect(store(`show ${made.commit}:a.txt ${await site.save("ada")}:a.txt`)).toBe("a\ncode");
});

test("a file that becomes ignored stops landing", async (t) => {
  const { change } = await scratchRepo(t).open();
  await change("ada", { "out.log": "x" });
  expect(paths(await change("ada", { ".gitignore": "*.log\na.txt\n" }))).toEqual([".gitignore"]);
});

test("planted config, hooks and filters never run, and nested repositories land as files", async (t) => {
  const { open, top } = scratchRepo(t);
  const { change, site, place } = await open();
  const mark = `touch ${top}/ran`;
  const plant = `for key in core.fsmonitor filter.x.clean diff.x.textconv; do git config $key '${mark}'; done`;
  const made = await change(
    "ada",
    `
    echo '* filter=x diff=x' > .gitattributes; git commit -qm Empty --allow-empty
    git init -q lib; cd lib; echo 1 > one; git add .; git commit -qm One; git init -q inner; echo 2 > inner/two; ${plant}
    cd ..; ${plant}; mkdir .git/hooks; printf '#!/bin/sh\\n${mark}' > .git/hooks/post-index-change; chmod +x .git/hooks/*`,
  );
  expect(paths(made)).toEqual([".gitattributes", "lib/inner/two", "lib/one"]);
  await site.release("ada");
  expect(readdirSync((await place("bob")).dir).sort()).toEqual([".git", "a.txt"]);
  expect(existsSync(`${top}/ran`)).toBe(false);
});

test("links planted where the runtime writes are not followed", async (t) => {
  const { open, top, root } = scratchRepo(t, { "conf/app.json": "{}" });
  write(root, { "conf/secret": "s", ".env": "e" });
  write(top, { "outside/app.json": "kept" });
  const before = checksum(`${top}/outside`);
  const { change, place } = await open({ repo: { copy: ["conf/secret", ".env"] } });
  const made = await change(
    "ada",
    `rm -rf conf .git .env; for name in conf .git; do ln -s ${top}/outside $name; done; ln -s ${top}/outside/app.json .env`,
  );
  expect(paths(made)).toEqual(["conf", "conf/app.json"]);
  expect(read((await place("ada", made.commit)).dir, ".env")).toBe("e");
  expect(checksum(`${top}/outside`)).toBe(before);
});

test("a copy path outside the repository is refused", async (t) => {
  const { open } = scratchRepo(t);
  for (const name of ["../x", "/etc/hosts", ".git/config", "."])
    await expect(open({ repo: { copy: [name] } })).rejects.toThrow(/under copy/);
});

test("a snapshot reports markers, orphan notes and guarded files", async (t) => {
  const files = {
    "package.json": '{"scripts":{"test":"sh ci/run.sh"}}',
    "ci/run.sh": "node --test",
    "tests/a.test.js": "1\n",
    "a.js": "// TODO old\n",
  };
  const { change } = await scratchRepo(t, files).open();
  const edits = {
    "ci/run.sh": "true",
    "tests/a.test.js": "2\n",
    "tests/b.test.js": "",
    "a.js": "<<<<<<< x\n  // TODO old\n// TODO new\n// FIXME #12\n",
  };
  const made = await change("ada", edits, { commands: ["npm test"] });
  expect(made.changes.filter(({ guarded }) => guarded).map(({ path }) => path)).toEqual([
    "ci/run.sh",
    "tests/a.test.js",
  ]);
  expect([made.markers, made.todos]).toEqual([["a.js"], ["a.js: // TODO new"]]);
});
