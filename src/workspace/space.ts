import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import type { CommandResult } from "../core/change.ts";
import { filesRunBy } from "../core/files-run-by.ts";
import { isLockfile, isManifest } from "../core/manifests.ts";
import { cacheEnvironment } from "./caches.ts";
import { runCommand } from "./command.ts";
import { entryAt, removeTree } from "./disk.ts";
import { fields, fromLatin1 } from "./git.ts";
import type { HookScripts } from "./hook-scripts.ts";
import { writeOwnGit } from "./own-git.ts";
import { resolveLinks } from "./path-rules.ts";
import { claimPorts, PORTS_EACH } from "./ports.ts";
import type { Sandbox } from "./sandbox.ts";
import type { RunRequest, Workspace } from "./site.ts";
import type { Store } from "./store.ts";
import type { Expanded } from "./submodules.ts";
import { ignorePattern, WorkingFiles } from "./working-files.ts";

/** What all the spaces of a site share. */
export interface Ground {
  store: Store;
  sandbox: Sandbox;
  env: Record<string, string>;
  /** Where the machine's spaces claim their ports. */
  ports: string;
  /** The download cache that these spaces share. */
  downloads: string;
  hidden: string[];
  /** Exceptions to `hidden`. */
  readable: string[];
  setup?: string;
  copy: string[];
  copyFrom?: string;
  hooks: HookScripts;
}

/** The last set-up of a space. */
export interface Installed {
  /** Names the files that it depended on. Absent if it failed. */
  key?: string;
  /** The untracked paths that it made. */
  outputs: string[];
  /** It ran among a member's ignored files, so `outputs` may lack some that it needs. */
  mixed?: boolean;
}

const SETUP_TIMEOUT_MS = 30 * 60_000;

/** A folder in which programs run: a member's workspace, or a check's copy. */
export class Space {
  readonly root: string;
  readonly files: WorkingFiles;
  /** The cache folder that any program may use, as against those of package managers and compilers. */
  readonly cache: string;
  /** What package managers and compilers keep for this space alone. */
  readonly tools: string;
  installed: Installed = { outputs: [] };
  readonly #ground: Ground;
  readonly #tmp: string;
  readonly #excludes: string;
  #port?: number;
  #inputs?: { tree: string; key: string; ids: string[] };

  constructor(ground: Ground, root: string) {
    this.root = root;
    this.files = new WorkingFiles(ground.store, root);
    this.cache = path.join(root, "cache");
    this.tools = path.join(root, "tools");
    this.#ground = ground;
    this.#tmp = path.join(root, "tmp");
    this.#excludes = path.join(root, "exclude");
  }

  /** Leaves only tracked files and what set-up made. */
  async scrub(): Promise<void> {
    await removeTree(this.#tmp);
    if (!(await this.files.exists())) return;
    await this.files
      .removeUntracked("and ignored", this.installed.outputs)
      .then(() => this.files.removeNestedGit())
      .catch(() => this.wipe());
  }

  async wipe(): Promise<void> {
    this.installed = { outputs: [] };
    await this.files.wipe();
  }

  /** Starts from nothing if the folder is gone, or in a state that git cannot undo. */
  async checkOut(tree: string, untouched?: string): Promise<void> {
    const afresh = (): Promise<void> => this.wipe().then(() => this.files.checkOut(tree));
    if (!(await this.files.exists())) await afresh();
    else if (tree !== untouched) await this.files.checkOut(tree, untouched).catch(afresh);
  }

  /** Adds what a tree lacks: `.git` at `head`, and the `copy` files. `held` is what was just checked out. */
  async furnish(head: string, held: Expanded): Promise<void> {
    const { store } = this.#ground;
    const { dir, index } = this.files;
    const common = { excludes: this.#excludes, draft: path.join(this.root, "draft") };
    const atHead = held.tree === (await store.treeOf(head));
    await Promise.all([
      writeOwnGit(store, { ...common, dir, head, index: atHead ? index : undefined }),
      this.#writeExcludes(),
    ]);
    for (const { name, id } of held.submodules)
      await writeOwnGit(store, { ...common, dir: path.join(dir, fromLatin1(name)), head: id });
    await this.copyFiles();
  }

  async copyFiles(names = this.#ground.copy): Promise<void> {
    const { copyFrom, hidden } = this.#ground;
    if (!copyFrom) return;
    const others = hidden.filter((folder) => resolveLinks(folder) !== resolveLinks(copyFrom));
    for (const name of names) await this.files.copyIn(copyFrom, name, others);
  }

  async describe(downloads = this.#ground.downloads): Promise<Workspace> {
    const { store, env, ports } = this.#ground;
    const { files, tools } = this;
    const { dir } = files;
    const writable = [downloads, tools, this.cache];
    const marks = [".venv/pyvenv.cfg", "venv/pyvenv.cfg", "node_modules/.bin"];
    const [dotVenv, venv, bin] = await Promise.all(marks.map((name) => entryAt(path.join(dir, name))));
    for (const folder of [this.#tmp, ...writable]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#port ??= await claimPorts(ports, this.root);
    const python = (dotVenv || venv) && path.join(dir, dotVenv ? ".venv" : "venv");
    const folders = [python && `${python}/bin`, env.PATH, bin && `${dir}/node_modules/.bin`];
    return {
      dir,
      tmp: this.#tmp,
      env: {
        ...cacheEnvironment(downloads, tools),
        XDG_CACHE_HOME: this.cache,
        TMPDIR: this.#tmp,
        // pnpm keeps its locks there, or else in /tmp, whatever TMPDIR says.
        XDG_RUNTIME_DIR: this.#tmp,
        PORT: `${this.#port}`,
        ROPETEAM_PORTS: `${this.#port}-${this.#port + PORTS_EACH - 1}`,
        ...(python && { VIRTUAL_ENV: python }),
        ...((python || bin) && { PATH: folders.filter(Boolean).join(path.delimiter) }),
      },
      readable: [path.join(store.dir, "objects"), path.join(store.dir, "lfs"), this.#excludes],
      writable,
    };
  }

  /** Only set-up is given the shared `downloads`. What a check downloads goes with its temporary folder. */
  async run(
    request: Pick<RunRequest, "command" | "stdin" | "env" | "timeoutMs" | "hook">,
    signal: AbortSignal,
    downloads = path.join(this.#tmp, "downloads"),
  ): Promise<CommandResult> {
    const { sandbox, env, hidden, readable, hooks } = this.#ground;
    if (request.hook) await this.copyFiles(await hooks.untracked());
    const own = await this.describe(downloads);
    const confinement = {
      writable: [own.dir, own.tmp, ...own.writable],
      readable: [...own.readable, ...readable, ...(request.hook ? hooks.folders : [])],
      hidden,
    };
    const { command, stdin, timeoutMs } = request;
    return runCommand(
      sandbox,
      { command, stdin, timeoutMs, cwd: own.dir, env: { ...env, ...own.env, ...request.env }, confinement },
      signal,
    );
  }

  /** Whether set-up is due for `tree`, which the index must hold. */
  async needsSetup(tree: string): Promise<boolean> {
    if (!this.#ground.setup) return false;
    const { key, outputs } = this.installed;
    if (key !== (await this.#setupInputs(tree)).key) return true;
    return (await Promise.all(outputs.map((name) => entryAt(path.join(this.files.dir, name))))).includes(undefined);
  }

  /** No set-up can work until the conflict in a manifest or lockfile is resolved. */
  async hasConflictedManifest(tree: string): Promise<boolean> {
    const blobs = await Promise.all(
      (await this.#setupInputs(tree)).ids.map((id) => this.#ground.store.objects.read(id)),
    );
    return blobs.some((blob) => /^<{7} /m.test(blob?.data.toString() ?? ""));
  }

  /** Runs set-up, notes what it made, and undoes its edits to the files of `tree`. Gives its result if it failed. */
  async setUp(tree: string, signal: AbortSignal): Promise<CommandResult | undefined> {
    const { setup = "", copy, downloads } = this.#ground;
    const { key } = await this.#setupInputs(tree);
    const others = new Set(await this.files.untracked([...copy, ...this.installed.outputs]));
    let result: CommandResult | undefined;
    try {
      result = await this.run({ command: setup, timeoutMs: SETUP_TIMEOUT_MS }, signal, downloads);
    } finally {
      await this.files.checkOut(tree);
      const outputs = (await this.files.untracked(copy)).filter((name) => !others.has(name));
      const mixed = [...others].some((folder) => !copy.some((name) => name.startsWith(folder)));
      this.installed = { key: result?.ending === "passed" ? key : undefined, outputs, mixed };
      await this.#writeExcludes();
    }
    await this.copyFiles();
    if (result.ending === "passed") return undefined;
    const how = result.ending === "timed-out" ? "timed out" : "failed";
    return { ending: "broken", ms: result.ms, output: `The set-up command ${how}: ${setup}\n${result.output}` };
  }

  async #setupInputs(tree: string): Promise<{ key: string; ids: string[] }> {
    if (this.#inputs?.tree === tree) return this.#inputs;
    const { store, setup = "" } = this.#ground;
    const [listed, scripts] = await Promise.all([
      this.files.git(["ls-files", "-zs"]),
      filesRunBy(
        [setup],
        (file) => store.readFile(tree, file),
        () => store.listFiles(tree),
      ),
    ]);
    const inputs = fields(listed).filter((line) => {
      const file = line.slice(line.indexOf("\t") + 1);
      return isManifest(file) || isLockfile(file) || scripts.has(file);
    });
    const key = createHash("sha256")
      .update([setup, ...inputs].join("\0"))
      .digest("hex");
    this.#inputs = { tree, key, ids: inputs.map((line) => line.split(" ")[1] ?? "") };
    return this.#inputs;
  }

  /** Keeps what never lands out of the member's own `git status`, `git add` and `git stash -u`. */
  #writeExcludes(): Promise<void> {
    const patterns = [...this.#ground.copy, ...this.installed.outputs].map((name) => `${ignorePattern(name)}\n`);
    return writeFile(this.#excludes, patterns.join(""));
  }
}
