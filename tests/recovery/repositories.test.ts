import fs from "node:fs";
import { expect, test } from "vitest";
import { needProgram } from "../support/programs.ts";
import { done, scratchTeam, shell } from "../support/team.ts";
import { CHAIN, QUICK, sh } from "./support.ts";

const reclone = (flags) => `cd ..; mv project origin; git clone -q ${flags} "file://$PWD/origin" project`;
const SECOND = "git commit -q --allow-empty -m Second";
/** Stands in for git-crypt. */
const CRYPT = `
  git config filter.git-crypt.clean base64; git config filter.git-crypt.smudge 'base64 -d'
  echo '*.key filter=git-crypt' > .gitattributes; echo old > old.key; git add .; git commit -qm Keys`;

/** `make` prepares the repository, `work` is what the member also does, and `after` must hold on the branch. */
const REPOSITORIES = {
  "a shallow, sparse clone": {
    make: `${SECOND}; ${reclone("--depth 1 --sparse")}; git -C project sparse-checkout set .ropeteam`,
    work: "test -e src/answer.js",
  },
  "a linked worktree with a detached HEAD": {
    make: "cd ..; mv project origin; git -C origin worktree add -q --detach ../project",
  },
  "a path with spaces and other scripts": { make: `cd ..; mv project 'мой "проект" 日本'; ln -s мой* project` },
  "no identity, and autocrlf": {
    make: "git config --global --remove-section user; git config core.autocrlf true",
    work: "printf 'x\\r\\n' > crlf.txt",
    after: 'test "$(git show $B:crlf.txt) $(git show -s --format=%an $B)" = "x Ropeteam"',
  },
  submodules: {
    make: "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Lib",
    work: "test -e lib/package.json",
    after: "git ls-tree $B lib | grep ^160000",
  },
  LFS: {
    needs: "git-lfs",
    make: "git lfs install; git lfs track '*.bin'; echo big > old.bin; git add .; git commit -qm Big",
    work: "cp old.bin new.bin; echo more >> new.bin",
    after: "git show $B:new.bin | grep sha256; git cat-file --filters $B:new.bin | grep more",
  },
  "signing and hooks": {
    needs: "ssh-keygen",
    make: `
      ssh-keygen -qt ed25519 -N '' -f ~/key; echo "scratch@example.com $(cat ~/key.pub)" > ~/signers
      git config gpg.format ssh; git config user.signingkey ~/key; git config commit.gpgsign true
      git config gpg.ssh.allowedSignersFile ~/signers
      for hook in pre-commit reference-transaction; do echo 'exit 1' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done`,
    after: "git verify-commit $B",
  },
  "an encrypting filter": {
    make: CRYPT,
    work: "echo plain > new.key; mv old.key moved.key",
    after: `test "$(git show $B:new.key $B:moved.key)" = "$(echo plain | base64; echo old | base64)"
      test -z "$(git cat-file --batch-all-objects --batch | grep -ax plain)"`,
  },
};

test.for(Object.keys(REPOSITORIES))("a team lands in a repository with %s", async (name, context) => {
  const { needs = "git", make, work = ":", after = ":" } = REPOSITORIES[name];
  needProgram(context, needs);
  const team = await scratchTeam({
    tasks: CHAIN,
    config: QUICK,
    play: ({ task }) => [shell(`set -e; ${task === "a" ? work : "test -e a.txt"}; echo ${task} > ${task}.txt`), done],
  });
  sh(team, make);
  const look = "git status --porcelain; git rev-parse HEAD; git config --list; git stash list";
  const before = sh(team, look);
  expect((await team.run()).status).toBe("complete");
  expect([team.onBranch("b.txt"), sh(team, look)]).toEqual(["b\n", before]);
  sh(team, `B=ropeteam/scratch; git fsck; ${after}`);
});

test("a file whose encrypting filter is locked does not land until it is unlocked", async () => {
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    config: QUICK,
    play: () => [shell("echo plain > new.key"), done],
  });
  sh(team, `${CRYPT}; git config --remove-section filter.git-crypt`);
  expect((await team.run()).questions).toMatchObject([{ text: expect.stringMatching(/new\.key .*"git-crypt"/) }]);
  expect(team.onBranch("new.key")).toBeUndefined();
  team.git("config", "filter.git-crypt.clean", "base64");
  expect([(await team.resume()).status, team.onBranch("new.key")]).toEqual(["complete", "cGxhaW4K\n"]);
});

test("two teams work at once in one repository, and only one of two with the same name starts", async () => {
  const { promise: bothAtWork, resolve } = Promise.withResolvers();
  const team = await scratchTeam({
    tasks: [{ id: "a" }],
    config: QUICK,
    async play({ n }) {
      if (n === 2) resolve();
      await bothAtWork;
      return [shell(`echo $PORT > ${n}.txt`), done];
    },
  });
  const start = (name) => team.cli("run", "Go", "--preset", "scratch", ...team.flags, "--name", name);
  const ran = await Promise.all(["red", "blue", "blue"].map(start));
  expect(ran.map(({ code }) => code).sort()).toEqual([0, 0, 2]);
  for (const name of ["red", "blue"]) expect((await team.cli("merge", name)).code).toBe(0);
  expect(new Set([1, 2].map((n) => fs.readFileSync(`${team.cwd}/${n}.txt`, "utf8"))).size).toBe(2);
});
