import { expect, test } from "vitest";
import {
  deleteTeamBranch,
  fastForward,
  inspectCheckout,
  mergeBase,
  readCommitted,
  resolveRevision,
} from "../../src/workspace/checkout.ts";
import { checksum, read, scratchRepo, write } from "../support/site.ts";

const refusal = (text) => ({ name: "Refusal", message: expect.stringMatching(text) });

test("a checkout is described without a byte of it changing", async (t) => {
  const { root, sh } = scratchRepo(t, { "a.txt": "a\n", "src/ü b.js": "b", same: "" });
  sh("git switch -qc feature; git mv a.txt moved; mkdir new; echo > new/x; touch -t 200101010000 same");
  const before = checksum(root);
  const head = sh("git rev-parse HEAD");
  expect(await inspectCheckout(`${root}/src`)).toEqual({
    root,
    head,
    branch: "feature",
    defaultBranch: "main",
    files: ["a.txt", "same", "src/ü b.js"],
    uncommitted: ["a.txt", "moved", "new/x"],
  });
  expect([await readCommitted(root, head, "a.txt"), await readCommitted(root, head, "src")]).toEqual([
    "a\n",
    undefined,
  ]);
  expect(await mergeBase(root, "main", "HEAD")).toBe(head);
  expect(checksum(root)).toBe(before);
  sh("git switch -q --detach");
  expect((await inspectCheckout(root)).branch).toBeUndefined();
});

test("what is no repository, has no commit or names none is refused", async (t) => {
  const { top, root, sh } = scratchRepo(t);
  sh("git init -q ../empty");
  await expect(inspectCheckout(`${top}/home`)).rejects.toMatchObject(refusal(/not a git repository/));
  await expect(inspectCheckout(`${top}/empty`)).rejects.toMatchObject(refusal(/no commits/));
  for (const name of ["nope", "--all", "^HEAD", "HEAD:a.txt"])
    await expect(resolveRevision(root, name)).rejects.toMatchObject(refusal(/not a commit/));
});

test("a missing or old git is refused", async (t) => {
  const { top, root, sh } = scratchRepo(t);
  write(top, { "bin/git": "#!/bin/sh\necho git version 2.9.5\n" });
  sh("chmod +x ../bin/git");
  const { PATH } = process.env;
  t.onTestFinished(() => void Object.assign(process.env, { PATH }));
  process.env.PATH = `${top}/bin`;
  await expect(inspectCheckout(root)).rejects.toMatchObject(refusal(/2\.9 is too old/));
  process.env.PATH = top;
  await expect(inspectCheckout(root)).rejects.toMatchObject(refusal(/Git was not found/));
});

test("a fast-forward never overwrites the user's edits or commits", async (t) => {
  const { root, sh } = scratchRepo(t);
  const commit = sh(
    "git switch -qc team; echo team > a.txt; git commit -qam Team; git rev-parse HEAD; git switch -q main",
  );
  write(root, { "a.txt": "mine\n", other: "kept" });
  await expect(fastForward(root, commit)).rejects.toMatchObject(refusal(/overwrite your changes to a\.txt/));
  sh("git commit -qam Mine");
  await expect(fastForward(root, commit)).rejects.toMatchObject(refusal(/ropeteam sync/));
  sh("git reset -q --hard HEAD~");
  await fastForward(root, commit);
  expect([sh("git rev-parse main"), read(root, "a.txt"), read(root, "other")]).toEqual([commit, "team\n", "kept"]);
});

test("a team branch is deleted unless it is checked out", async (t) => {
  const { root, sh } = scratchRepo(t);
  sh("git switch -qc ropeteam/trial");
  await expect(deleteTeamBranch(root, "trial")).rejects.toMatchObject(refusal(/checked out/));
  sh("git switch -q main");
  expect([await deleteTeamBranch(root, "trial"), await deleteTeamBranch(root, "trial")]).toEqual([
    sh("git rev-parse HEAD"),
    undefined,
  ]);
});
