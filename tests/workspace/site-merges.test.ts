import path from "node:path";
import { beforeEach, expect, test } from "vitest";
import { needProgram, needSandbox } from "../support/programs.ts";
import { never, read, scratchRepo, write } from "../support/site.ts";

beforeEach((context) => needSandbox(context));

test("landings stack as single commits, and one that conflicts is left out", async (t) => {
  const { change, build, store, base, site } = await scratchRepo(t).open();
  const made = [
    await change("a", { "a.txt": "one\n" }),
    await change("b", { "a.txt": "two\n" }),
    await change("c", { c: "c" }),
    await change("d", {}),
  ];
  const [a, b, c, d] = await build(made);
  expect([b, d]).toEqual([{ conflicts: ["a.txt"] }, c]);
  expect(store(`log --format='%s %P' ${base}..${c.commit}`)).toBe(`Task 2 ${a.commit}\nTask 0 ${base}`);
  expect(await site.diff(base, c.commit)).toMatch(/\+one[\s\S]*\+c/);
  expect(await site.build(base, [{ commit: made[0].commit, message: "Work of a" }], never)).toEqual([
    { commit: made[0].commit, tree: made[0].tree },
  ]);
});

test("a landing can write files into the merged tree", async (t) => {
  const { site, store, base } = await scratchRepo(t).open();
  const amend = async (read) => ({ "a.txt": `${await read("a.txt")}ticked\n`, "docs/é.md": `${await read("none")}` });
  const [{ commit }] = await site.build(base, [{ message: "Tick", amend }], never);
  expect(store(`show ${commit}:a.txt ${commit}:docs/é.md`)).toBe("a\nticked\nundefined");
});

test("a conflict comes back in the workspace, and a clean merge keeps the patch's name", async (t) => {
  const { site, change, build, place, snapshot } = await scratchRepo(t, { "a.txt": "1\n2\n3\n4\n" }).open();
  const [{ commit: tip }] = await build([await change("a", { "a.txt": "0\nA\n2\n3\n4\n" })]);
  const redo = async (member, work) => {
    const { head, files, conflicts } = await site.rebase(tip, [], work.commit);
    const { dir } = await place(member, head, { files });
    return { conflicts, text: read(dir, "a.txt"), ...(await snapshot(member, { base: head })) };
  };
  expect(await redo("b", await change("b", { "a.txt": "B\n2\n3\n4\n" }))).toMatchObject({
    conflicts: ["a.txt"],
    markers: ["a.txt"],
    text: expect.stringMatching(/^<{7}.*\n0\nA\n={7}\nB\n>{7}/),
  });
  const clean = await change("c", { "a.txt": "1\n2\n3\nC\n4\n" });
  expect(await redo("c", clean)).toMatchObject({ conflicts: [], patch: clean.patch });
  expect((await change("d", { "a.txt": "1\n2\nC\n3\n4\n" })).patch).not.toBe(clean.patch);
});

test("staged work lands together with the task that builds on it", async (t) => {
  const { site, change, build, store } = await scratchRepo(t).open();
  const red = await change("red", { "a.test.js": "test" });
  const [{ commit: tip }] = await build([await change("other", { other: "" })]);
  const { head, files } = await site.rebase(tip, [red.commit]);
  expect(files).toBeUndefined();
  const [landed] = await build([await change("green", { "a.js": "code" }, { base: head })], tip);
  expect(store(`show --format=%P --name-only ${landed.commit}`)).toBe(`${tip}\n\na.js\na.test.js`);
});

test("outside commits fast-forward, merge, or conflict until a member settles them", async (t) => {
  const { open, sh } = scratchRepo(t);
  const { site, change, build, store, base, place, snapshot } = await open();
  sh("echo user > a.txt; git commit -qam Later");
  const merges = await site.fetch("main");
  const sync = async (tip, commit) => (await site.build(tip, [{ commit, merges, message: "Sync" }], never))[0];
  expect((await sync(base)).commit).toBe(merges);

  const [apart] = await build([await change("a", { b: "" })]);
  const merged = await sync(apart.commit, (await change("idle", {}, { base: apart.commit })).commit);
  expect(store(`show -s --format=%P ${merged.commit}`)).toBe(`${apart.commit} ${merges}`);
  expect(store(`show ${merged.commit}:a.txt`)).toBe("user");
  expect(await sync(merged.commit)).toEqual(merged);

  const [{ commit: tip }] = await build([await change("b", { "a.txt": "team\n" })]);
  expect(await sync(tip)).toEqual({ conflicts: ["a.txt"] });
  const { head, files } = await site.rebase(tip, [], merges);
  write((await place("c", head, { files })).dir, { "a.txt": "both\n" });
  const settled = await sync(tip, (await snapshot("c", { base: head })).commit);
  expect(store(`show -s --format=%P ${settled.commit}`)).toBe(`${tip} ${merges}`);
  expect(store(`show ${settled.commit}:a.txt`)).toBe("both");
  expect(await sync(tip, merges)).toEqual({ conflicts: ["a.txt"] });
  const ours = await sync(tip, (await change("d", {}, { base: tip })).commit);
  expect(store(`show ${ours.commit}:a.txt`)).toBe("team");
});

test("publishing moves only the team branch, and only from where it was", async (t) => {
  const { open, sh } = scratchRepo(t);
  const { site, change, build, base } = await open();
  const [one, two] = await build([await change("a", { b: "" }), await change("b", { c: "" })]);
  expect(await site.publish(undefined, one.commit)).toBe(one.commit);
  expect(await site.publish(undefined, one.commit)).toBe(one.commit);
  expect(await site.publish(base, two.commit)).toBe(one.commit);
  sh("git switch -q ropeteam/trial");
  await expect(site.publish(one.commit, two.commit)).rejects.toMatchObject({
    name: "Refusal",
    message: expect.stringContaining("git switch"),
  });
  sh("git switch -q main");
  expect(await site.publish(one.commit, two.commit)).toBe(two.commit);
  expect(sh("git fsck; git for-each-ref --format='%(refname) %(objectname)'")).toBe(
    `refs/heads/main ${base}\nrefs/heads/ropeteam/trial ${two.commit}`,
  );
  sh("git branch -qD ropeteam/trial");
  sh("git reflog expire --expire=now --all; git gc -q --prune=now");
  expect(await site.publish(one.commit, two.commit)).toBe(two.commit);
  sh("git fsck");
});

test.for([
  ["npm", "package-lock.json", "install --package-lock-only --no-audit", "ci --no-audit"],
  ["pnpm", "pnpm-lock.yaml", "install --lockfile-only", "install --frozen-lockfile"],
])("two tasks that each add a dependency both land, with %s", async ([name, lockfile, lock, install], t) => {
  const manifest = (name, dependencies = {}) =>
    `${JSON.stringify({ name, version: "1.0.0", dependencies }, null, 2)}\n`;
  const { open, sh, env } = scratchRepo(t, {
    "package.json": manifest("app"),
    "one/package.json": manifest("one"),
    "two/package.json": manifest("two"),
  });
  Object.assign(env, {
    PATH: `${env.PATH}:${path.dirname(needProgram(t, name))}`,
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
  });
  sh(`${name} ${lock}; git add -A; git commit -qm Lock`);
  const { change, build, run } = await open();
  const add = (dependency) =>
    change(
      dependency,
      `echo '${manifest("app", { [dependency]: `file:${dependency}` }).trim()}' > package.json; ${name} ${lock}`,
    );
  const made = [await add("one"), await add("two")];
  expect(made[0].changes).toMatchObject(
    [lockfile, "package.json"].sort().map((path) => ({ path, dependencies: true, guarded: false })),
  );
  const [, both] = await build(made);
  expect(
    await run(`${name} ${install} && test -e node_modules/one && test -e node_modules/two`, both.commit),
  ).toMatchObject({ ending: "passed" });
});

test("a conflict in a manifest does not stop its author's workspace from being made", async (t) => {
  const manifest = (version) => ({ "package.json": `{"dependencies":{"x":"${version}"}}\n` });
  const { site, change, build, place } = await scratchRepo(t, manifest(1)).open({
    repo: { setup: "! grep '<<<' package.json" },
  });
  const [{ commit: tip }] = await build([await change("a", manifest(2))]);
  const { head, files, conflicts } = await site.rebase(tip, [], (await change("b", manifest(3))).commit);
  expect(conflicts).toEqual(["package.json"]);
  expect(read((await place("b", head, { files })).dir, "package.json")).toContain("<<<<<<<");
});

test("an update made only in a lockfile goes back to its author when it conflicts", async (t) => {
  const { change, build } = await scratchRepo(t, { "package.json": "{}", "package-lock.json": "{}" }).open();
  const lock = (name) => change(name, { "package-lock.json": `{"name":"${name}"}` });
  expect((await build([await lock("a"), await lock("b")]))[1]).toEqual({ conflicts: ["package-lock.json"] });
});

test("a lock left by a killed publish is cleared, and the user's own is not", async (t) => {
  const { open, root } = scratchRepo(t);
  const { site, base } = await open();
  write(root, { ".git/refs/heads/ropeteam/trial.lock": `${"1".repeat(40)}\n` });
  await expect(site.publish(undefined, base)).rejects.toThrow(/trial\.lock/);
  write(root, { ".git/refs/heads/ropeteam/trial.lock": `${base}\n` });
  expect(await site.publish(undefined, base)).toBe(base);
});
