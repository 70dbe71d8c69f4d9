import { existsSync, writeFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { needProgram, needSandbox } from "../support/programs.ts";
import { checksum, paths, read, scratchRepo, write } from "../support/site.ts";

beforeEach((context) => needSandbox(context));

/** Two members work at once, use git, pass a check and land. Gives the team branch's commit. */
async function landTwo({ open, sh, root }, options = {}) {
  const checkout = options.checkout ?? root;
  const before = checksum(checkout);
  const { site, change, build, run, base } = await open(options);
  expect((await site.start()).commit).toBe(base);
  const work = (name) =>
    `test -z "$(git status --porcelain)"; echo ${name} > ${name}; git stash -qu; git stash pop -q; git add .; git commit -qm Mine; git log >/dev/null`;
  const made = await Promise.all(["one", "two"].map((name) => change(name, work(name))));
  expect(made.map(paths)).toEqual([["one"], ["two"]]);
  const [first, { commit }] = await build(made);
  expect(await run('test -e one && test -e two && test -z "$(git status --porcelain)"', commit)).toMatchObject({
    ending: "passed",
  });
  await site.release("one");
  if (!options.team) expect(checksum(checkout)).toBe(before);
  await site.publish(undefined, first.commit);
  expect(await site.publish(first.commit, commit)).toBe(commit);
  expect(sh(`git diff --name-only HEAD ropeteam/${options.team ?? "trial"}; git status --porcelain`, checkout)).toBe(
    "one\ntwo",
  );
  sh("git fsck", checkout);
  return commit;
}

test.for([
  ["a shallow clone", "git clone -q --depth 1 file://$PWD ../copy"],
  ["a sparse clone", "git clone -q --sparse . ../copy"],
  [
    "a partial, sparse clone",
    "git config uploadpack.allowFilter true; git clone -q --filter=blob:none --sparse file://$PWD ../copy",
  ],
  ["a clone that borrows its objects", "git clone -q --shared . ../copy"],
  ["a linked worktree", "git worktree add -q ../copy"],
  ["a detached HEAD with no branch", "git clone -q . ../copy; cd ../copy; git switch -q --detach; git branch -qD main"],
])("a team lands in %s", async ([, make], t) => {
  const repo = scratchRepo(t, { "a.txt": "a\n", "deep/b.txt": "old\n" });
  repo.sh(`echo b > deep/b.txt; git commit -qam Second; ${make}`);
  await landTwo(repo, { checkout: `${repo.top}/copy` });
  expect(read(repo.top, "state/repo trial/checks/1/work/deep/b.txt")).toBe("b\n");
});

test("a team lands in a sha256 repository", async (t) => {
  expect(await landTwo(scratchRepo(t, undefined, { init: "--object-format=sha256" }))).toHaveLength(64);
});

test("a team lands where the path has spaces, quotes and other scripts", async (t) => {
  await landTwo(scratchRepo(t, undefined, { name: `my "проект": 日本's` }));
});

test("two teams land at once", async (t) => {
  const repo = scratchRepo(t);
  await Promise.all(["red", "blue"].map((team) => landTwo(repo, { team })));
});

test("without an identity, commits carry Ropeteam's", async (t) => {
  const repo = scratchRepo(t);
  write(repo.top, { "home/.gitconfig": "[user]\nuseConfigOnly\n" });
  expect(repo.sh(`git show -s --format='%an %cn' ${await landTwo(repo)}`)).toBe("Ropeteam Ropeteam");
});

test("what lands is signed, and no hook of the user's runs", async (t) => {
  const repo = scratchRepo(t);
  repo.sh(`
    ${needProgram(t, "ssh-keygen")} -qt ed25519 -N '' -f ../key; echo "user@example.com $(cat ../key.pub)" > ../signers
    git config gpg.format ssh; git config user.signingkey ${repo.top}/key; git config commit.gpgsign true
    git config gpg.ssh.allowedSignersFile ${repo.top}/signers; mkdir ../hooks; git config --global core.hooksPath ${repo.top}/hooks
    for name in pre-commit commit-msg post-checkout reference-transaction; do
      printf '#!/bin/sh\\ncase $PWD in */work) ;; *) touch ${repo.top}/ran;; esac' > ../hooks/$name; chmod +x ../hooks/$name
    done`);
  await landTwo(repo);
  expect(repo.sh("git log --format=%G? main..ropeteam/trial")).toBe("G\nG");
  expect(existsSync(`${repo.top}/ran`)).toBe(false);
});

test("with autocrlf, members see CRLF and the branch gets LF", async (t) => {
  const { open, sh } = scratchRepo(t, { "a.txt": "a\n", "b.txt": "b\n" });
  sh("git config core.autocrlf true");
  const { place, change, store } = await open();
  expect(read((await place("ada")).dir, "b.txt")).toBe("b\r\n");
  const made = await change("ada", { "a.txt": "a\r\nmore\r\n" });
  expect([paths(made), store(`show ${made.commit}:a.txt`)]).toEqual([["a.txt"], "a\nmore"]);
});

test("the user's own ignore rules hold", async (t) => {
  const { open, top, root } = scratchRepo(t);
  write(top, { "home/.config/git/ignore": "\uFEFF*.swp\r\n" });
  write(root, { ".git/info/exclude": "\uFEFFscratch" });
  expect(paths(await (await open()).change("ada", { "a.swp": "", scratch: "", real: "" }))).toEqual(["real"]);
});

test("odd names, links and modes land as they are", async (t) => {
  const { change, run } = await scratchRepo(t, { file: "f\n", "folder/x": "x\n", tool: "t\n", link: "l\n" }).open();
  const names = ["-rf", ":(top)x", "a\nb", "q\"'*", "tab\t ", "ü/日本"];
  await change("ada", Object.fromEntries(names.map((name) => [name, "TODO odd\n"])));
  const edit = `rm -r file folder link; mkdir file; echo > file/y; echo > folder; ln -s tool link; chmod +x tool; echo > "$(printf 'z\\377')"`;
  const made = await change("ada", edit, { keep: (file) => file !== "-rf" });
  expect(paths(made).sort()).toEqual(
    [...names.slice(1), "file", "file/y", "folder", "folder/x", "link", "tool", "z\uFFFD"].sort(),
  );
  expect(made.todos).toEqual(names.slice(1).map((name) => `${name}: TODO odd`));
  expect(
    (await run(`test -x tool -a -L link -a -f file/y -a -f folder -a -f "$(printf 'z\\377')"`, made.commit)).ending,
  ).toBe("passed");
});

test("the user's gc takes nothing from the team", async (t) => {
  const { open, sh } = scratchRepo(t);
  sh("echo b > b.txt; git add .; git commit -qm Doomed");
  const { site, change, build, base, run } = await open();
  sh("git reset -q --hard HEAD~; git reflog expire --expire=now --all; git gc -q --prune=now");
  expect(() => sh(`git cat-file -e ${base}`)).toThrow();
  const [{ commit }] = await build([await change("ada", { c: "" })]);
  expect((await run("git show HEAD~:b.txt", commit)).output).toBe("b\n");
  await site.publish(undefined, commit);
  expect(sh("git fsck; git show ropeteam/trial:b.txt")).toBe("b");
});

test("submodules are in place, and edits inside them are saved but do not land", async (t) => {
  const repo = scratchRepo(t);
  repo.sh(`
    git config --global protocol.file.allow always; git clone -q . ../inner; git clone -q . ../lib
    cd ../lib; git submodule -q add ${repo.top}/inner inner; git commit -qm Inner
    cd ../repo; git submodule -q add ../lib vendor/lib; git submodule -q update --init --recursive; git commit -qm Lib`);
  await landTwo(repo);
  const { change, run, store, place } = await repo.open({
    team: "edit",
    repo: { setup: "git submodule update --init --recursive" },
  });
  expect(await run("cat vendor/lib/a.txt vendor/lib/inner/a.txt")).toMatchObject({ output: "a\na\n" });
  await place("ada");
  const made = await change(
    "ada",
    `echo edited > vendor/lib/a.txt; echo b > b; git -C vendor/lib config core.fsmonitor 'touch ${repo.top}/ran'`,
  );
  expect([paths(made), made.dropped]).toEqual([["b"], ["vendor/lib/a.txt"]]);
  expect(store("log --glob=refs/saved --format= -p")).toContain("+edited");
  expect(existsSync(`${repo.top}/ran`)).toBe(false);
});

test("LFS files are in place, and new ones reach the user", async (t) => {
  needProgram(t, "git-lfs");
  const repo = scratchRepo(t);
  repo.sh(
    "git lfs install; git lfs track '*.bin'; echo big > old.bin; git add .; git commit -qm Big; sleep 1; git status",
  );
  await landTwo(repo);
  const { site, change, run, store } = await repo.open({ team: "big" });
  const made = await change("ada", "grep -q big old.bin; echo bigger > new.bin");
  expect(paths(made)).toEqual(["new.bin"]);
  expect(store(`show ${made.commit}:new.bin`)).toContain("oid sha256:");
  expect((await run("cat old.bin new.bin; git status --porcelain", made.commit)).output).toBe("big\nbigger\n");
  await site.publish(undefined, made.commit);
  expect(repo.sh("git merge -q ropeteam/big; cat new.bin")).toBe("bigger");
});

test("uncommitted files come along once, without the copy files", async (t) => {
  const { open, sh, root } = scratchRepo(t, { "a.txt": "a\n", gone: "", "far/x": "", ".gitignore": "*.log\n" });
  sh(
    "git sparse-checkout set; echo edited > a.txt; rm gone; echo > new; echo > staged; git add staged; echo > x.log; echo > .env",
  );
  const before = checksum(root);
  const repo = { uncommitted: true, copy: [".env"] };
  const { site, store, base } = await open({ repo });
  const start = await site.start();
  expect(store(`diff --name-status ${base} ${start.commit}`)).toBe("M\ta.txt\nD\tgone\nA\tnew\nA\tstaged");
  expect(checksum(root)).toBe(before);
  writeFileSync(`${root}/later`, "");
  expect(await (await open({ repo })).site.start()).toEqual(start);
});

test("a worker's site works on commits fetched into its store", async (t) => {
  const { open, root, top, sh } = scratchRepo(t);
  write(top, { "worker/.env": "own\n" });
  const { run, change, store } = await open({
    checkout: "",
    copyFrom: `${top}/worker`,
    repo: { base: sh("git rev-parse HEAD"), copy: [".env"] },
  });
  store(`fetch -q ${root} main:refs/in/main`);
  expect((await run("cat .env a.txt", (await change("ada", { "a.txt": "b\n" })).commit)).output).toBe("own\nb\n");
});
