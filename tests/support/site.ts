import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { removeTree } from "../../src/workspace/disk.ts";
import { openSandbox } from "../../src/workspace/open-sandbox.ts";
import { openSite } from "../../src/workspace/open-site.ts";

export const never = new AbortController().signal;

export function write(dir, files) {
  for (const [name, text] of Object.entries<string>(files)) {
    mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    writeFileSync(path.join(dir, name), text);
  }
}

export function read(dir, name) {
  return existsSync(path.join(dir, name)) ? readFileSync(path.join(dir, name), "utf8") : undefined;
}

/** A user's repository with one commit, in a scratch folder with its own home. */
export function scratchRepo(context, files = { "a.txt": "a\n" }, { name = "repo", init = "" } = {}) {
  const top = realpathSync(mkdtempSync(path.join(tmpdir(), "site-")));
  const root = path.join(top, name);
  const env = {
    PATH: `${path.dirname(process.execPath)}:${process.env.PATH}`,
    HOME: `${top}/home`,
    XDG_CONFIG_HOME: `${top}/home/.config`,
    GIT_CONFIG_NOSYSTEM: "1",
  };
  const sh = (command, cwd = root) =>
    execFileSync("sh", ["-ec", command], { cwd, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
  const sites = [];
  context.onTestFinished(async () => {
    await Promise.allSettled(sites.map((site) => site.close()));
    await removeTree(top);
  });
  write(top, { "home/.gitconfig": "[user]\nname = Test User\nemail = user@example.com\n" });
  write(root, files);
  sh(`git init -qb main ${init}; git add -A; git commit -qm Start`);

  /** Opens a site on the repository, with shorthands for a member's steps. */
  async function open({ repo = {}, team = "trial", checkout = root, ...options } = {}) {
    const dir = path.join(top, "state", `${name} ${team}`);
    const base = repo.base ?? sh("git rev-parse HEAD", checkout);
    const site = await openSite({
      dir,
      checkout,
      team,
      repo: { name: ".", base, checks: [], copy: [], ...repo },
      sandbox: await openSandbox(true),
      env,
      hidden: [path.join(top, "state")],
      cacheDir: path.join(top, "state/cache"),
      ...options,
    });
    sites.push(site);
    const place = (member, head = base, more = {}) =>
      site.place(member, { id: `${member}@${head}`, repo: ".", head, ...more }, never);
    const snapshot = (member, more = {}) =>
      site.snapshot({ member, base, message: `Work of ${member}`, commands: [], ...more });
    /** Places the member, lets it write files or run a command, and takes the snapshot. */
    async function change(member, edit, more = {}) {
      const workspace = await place(member, more.base);
      if (typeof edit === "string") sh(edit, workspace.dir);
      else write(workspace.dir, edit);
      return snapshot(member, more);
    }
    return {
      site,
      dir,
      base,
      place,
      snapshot,
      change,
      run: (command, commit = base, more = {}) => site.run({ commit, command, timeoutMs: 60_000, ...more }, never),
      build: (snapshots, tip = base) =>
        site.build(
          tip,
          snapshots.map(({ commit }, n) => ({ commit, message: `Task ${n}` })),
          never,
        ),
      store: (args) => sh(`git ${args}`, path.join(dir, "store.git")),
    };
  }
  return { top, root, env, sh, open };
}

export function paths(snapshot) {
  return snapshot.changes.map((change) => change.path);
}

/** Every byte under a folder, as one checksum. */
export function checksum(dir) {
  return execFileSync("sh", ["-c", "find . -type f -exec cksum {} + | sort | cksum"], { cwd: dir, encoding: "utf8" });
}
