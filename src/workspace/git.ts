import { existsSync } from "node:fs";
import type { Env } from "../env.ts";
import { type Start, spawning } from "./standby.ts";

export interface GitOptions {
  input?: string | Buffer;
  env?: Env;
  /** Exit codes that are answers, not errors. */
  allow?: number[];
}

export interface GitResult {
  code: number;
  stdout: Buffer;
  /** `stdout` without its last line break. */
  text: string;
  stderr: string;
}

export type Git = (args: string[], options?: GitOptions) => Promise<GitResult>;

/** Set when Ropeteam is started from a hook or an alias. They would point git at another repository. */
const LOCATING =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|SHALLOW_FILE|(ALTERNATE_)?OBJECT_DIRECTOR|\w+_PATHSPECS)/;

export function gitEnvironment(env: Env): Env {
  const kept = Object.entries(env).filter(([name]) => !LOCATING.test(name));
  return { ...Object.fromEntries(kept), GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" };
}

/** Git waits for ever on a named pipe that stands in for a file, such as `.gitignore`. */
const TIMEOUT_MS = 15 * 60_000;

/** Runs git in `cwd`, with `flags` before every command. */
export function gitIn(cwd: string, env: Env, flags: string[] = []): Git {
  return gitThrough(spawning(env), cwd, flags);
}

export function gitThrough(start: Start, cwd: string, flags: string[] = []): Git {
  return (args, options = {}) =>
    new Promise((resolve, reject) => {
      const { child, input } = start("git", [...flags, ...args], cwd, options.env);
      const timer = setTimeout(() => child.kill(), TIMEOUT_MS).unref();
      const out: Buffer[] = [];
      const errors: Buffer[] = [];
      child.stdout.on("data", (chunk) => out.push(chunk));
      child.stderr.on("data", (chunk) => errors.push(chunk));
      // The exit code tells why git stopped reading.
      input.on("error", () => {}).end(options.input);
      child.on("error", (error) =>
        reject(existsSync(cwd) ? error : new Error(`The folder ${cwd} has been moved or deleted. Put it back.`)),
      );
      child.on("close", (code, signal) => {
        clearTimeout(timer);
        const stdout = Buffer.concat(out);
        const stderr = Buffer.concat(errors).toString().trim();
        if (child.killed)
          return reject(new Error(`git ${args[0]} did not end. Is there a named pipe among the files?`));
        if (code === null || (code !== 0 && !options.allow?.includes(code)))
          return reject(new Error(`git ${args[0]} failed: ${stderr || signal || `exit code ${code}`}`));
        resolve({
          code,
          stdout,
          stderr,
          get text() {
            return stdout.toString().replace(/\n$/, "");
          },
        });
      });
    });
}

/** Git in the user's repository, without their hooks or file monitor. */
export function userGit(root: string, env: Env = process.env): Git {
  return gitIn(root, gitEnvironment(env), configured("core.hooksPath=/dev/null", "core.fsmonitor=false"));
}

/** Flags for settings given as `key=value`. */
export function configured(...settings: string[]): string[] {
  return settings.flatMap((setting) => ["-c", setting]);
}

/** Lets one command also read the objects of another repository. */
export function borrowing(gitDir: string): Env {
  // Quoted, since a colon would otherwise end the path.
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(`${gitDir}/objects`) };
}

/** The fields of `-z` output. As `latin1`, names that are not UTF-8 go back to git unchanged. */
export function fields({ stdout }: GitResult, encoding: "utf8" | "latin1" = "utf8"): string[] {
  return stdout.toString(encoding).split("\0").slice(0, -1);
}

export function joinFields(latin1: string[]): Buffer {
  return Buffer.from(latin1.map((field) => `${field}\0`).join(""), "latin1");
}

export function fromLatin1(name: string): string {
  return Buffer.from(name, "latin1").toString();
}
