import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { text } from "node:stream/consumers";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { openSandbox, sandboxProblem } from "../../src/workspace/open-sandbox.ts";
import { needProgram } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

const NOTHING = { writable: [], readable: [], hidden: [] };
const env = { PATH: process.env.PATH };

beforeEach((context) => void needProgram(context, "bwrap"));
afterEach(() => vi.unstubAllEnvs());

function launch(sandbox, cwd, script, confinement = { writable: [cwd] }) {
  return sandbox.launch({ command: "sh", args: ["-c", script], cwd, env, confinement: { ...NOTHING, ...confinement } });
}

async function run(cwd, script, confinement) {
  const { child, exited } = launch(await openSandbox(true), cwd, script, confinement);
  const [stdout, stderr, { code }] = await Promise.all([text(child.stdout), text(child.stderr), exited]);
  return { stdout, stderr, code };
}

let sleepers = 0;
/** A command that no other process runs, and how many run it. */
function sleeper() {
  const command = `sleep 100.${process.pid}0${++sleepers}`;
  return { command, count: () => Number(spawnSync("pgrep", ["-cxf", command], { encoding: "utf8" }).stdout) };
}

describe("confinement", () => {
  test("the deepest path decides, for programs and file tools alike", async () => {
    const expected = {
      "outside/f": "r",
      "state/f": "",
      "state/objects/f": "r",
      "state/work/f": "rw",
      "state/work/settings": "r",
      "state/work/token": "",
      "state/work/private/f": "",
      "state/work/private/open/f": "rw",
      "state/worker/f": "",
    };
    const dir = scratchFolder(Object.fromEntries(Object.keys(expected).map((file) => [file, "before"])));
    const at = (...files) => files.map((file) => `${dir}/${file}`);
    const confinement = {
      writable: at("state/work/private/open", "state/work", "missing"),
      readable: at("state/objects", "state/work/settings", "state/missing"),
      hidden: at("state/work/token", "state/work/private", "state", "state/work/missing"),
    };
    const sandbox = await openSandbox(true);
    for (const [file, access] of Object.entries(expected)) {
      const { stdout } = await run(dir, `cat ${file}; echo after > ${file}`, confinement);
      const written = fs.readFileSync(`${dir}/${file}`, "utf8") !== "before";
      expect(`${stdout === "before" ? "r" : ""}${written ? "w" : ""}`, file).toBe(access);
      const allows = (kind) => (sandbox.allows(confinement, kind, `${dir}/${file}`) ? kind[0] : "");
      expect(allows("read") + allows("write"), file).toBe(access);
    }
    expect(fs.existsSync(`${dir}/state/work/missing`)).toBe(false);
  });

  test("credentials are hidden until a confinement names them, and programs among them still run", async () => {
    const home = scratchFolder({
      ".ssh/id": "1",
      ".netrc": "2",
      ".codex/auth.json": "3",
      ".gitconfig": "4",
      "bin/x": "5",
    });
    fs.symlinkSync(`${home}/bin`, `${home}/.codex/bin`);
    vi.stubEnv("HOME", home);
    vi.stubEnv("PATH", `${home}/.codex/bin:${env.PATH}`);
    const script = "cat .ssh/id .netrc .codex/auth.json .gitconfig .codex/bin/x";
    expect((await run(home, script, {})).stdout).toBe("45");
    expect((await run(home, script, { readable: [home] })).stdout).toBe("45");
    expect((await run(home, script, { writable: [`${home}/.codex`] })).stdout).toBe("345");
  });

  test("the network is open, but the socket of an ssh agent is not", async () => {
    const dir = scratchFolder();
    const [local, remote] = [`${dir}/agent`, { host: "127.0.0.1", port: 0 }].map((address) => {
      const server = net.createServer((socket) => socket.end("hello")).listen(address);
      onTestFinished(() => void server.close());
      return server;
    });
    await once(remote, "listening");
    const connect = (to) => run(dir, `node -e 'net.connect(${JSON.stringify(to)}).pipe(process.stdout)'`, {});
    expect((await connect(local.address())).stdout).toBe("hello");
    vi.stubEnv("SSH_AUTH_SOCK", local.address());
    expect((await connect(local.address())).stdout).toBe("");
    expect((await connect({ host: "127.0.0.1", port: remote.address().port })).stdout).toBe("hello");
  });

  test("a program has shared memory of its own, no capabilities and no view of this process", async () => {
    const name = `/dev/shm/ropeteam-${process.pid}`;
    const script = `echo x > ${name} && grep CapEff /proc/self/status && test ! -e /proc/${process.pid}`;
    expect(await run("/", script, {})).toMatchObject({ code: 0, stdout: "CapEff:\t0000000000000000\n" });
    expect(fs.existsSync(name)).toBe(false);
  });

  test("links grant nothing", async () => {
    const dir = scratchFolder({ "work/f": "", "secret/f": "secret" });
    fs.symlinkSync("../secret", `${dir}/work/link`);
    fs.symlinkSync("../new", `${dir}/work/dangling`);
    const confinement = { writable: [`${dir}/work`], readable: [`${dir}/work/link`], hidden: [`${dir}/secret`] };
    const sandbox = await openSandbox(true);
    expect(sandbox.allows(confinement, "read", `${dir}/work/link/f`)).toBe(false);
    expect(sandbox.allows(confinement, "write", `${dir}/work/dangling`)).toBe(false);
    expect(sandbox.allows(confinement, "write", `${dir}/work/link/../new`)).toBe(false);
    expect(sandbox.allows(confinement, "write", `${dir}/work/new/deep/f`)).toBe(true);
    expect(sandbox.allows(confinement, "read", "/proc/self/environ")).toBe(false);
    const fromOutside = { ...confinement, readable: [`${dir}/work/link/f`] };
    expect((await run(dir, "cat work/link/f", fromOutside)).stdout).toBe("");
  });

  test("a missing or broken bubblewrap is refused, with the remedy", async () => {
    expect(await sandboxProblem()).toBeUndefined();
    const bin = scratchFolder();
    vi.stubEnv("PATH", bin);
    await expect(openSandbox(true)).rejects.toThrow(/install bubblewrap.*--no-sandbox/);
    fs.writeFileSync(`${bin}/bwrap`, "#!/bin/sh\necho 'uid map: denied' >&2; exit 1", { mode: 0o755 });
    expect(await sandboxProblem()).toMatch(/uid map: denied.*user namespaces/);
    expect((await openSandbox(false)).kind).toBe("none");
  });
});

describe.each([true, false])("processes, with the sandbox %s", (enabled) => {
  test("a program that cannot start gives 127 and the reason", async () => {
    const sandbox = await openSandbox(enabled);
    for (const wrong of [{ command: "no-such-program" }, { cwd: "/no-such-folder" }]) {
      const { child, exited } = sandbox.launch({
        command: "true",
        args: [],
        cwd: "/",
        env,
        confinement: NOTHING,
        ...wrong,
      });
      expect(await text(child.stderr)).toContain("no-such-");
      expect(await exited).toEqual({ code: 127, signal: null });
    }
  });

  test("what a program leaves behind ends with it, and other launches go on", async () => {
    const sandbox = await openSandbox(enabled);
    const [left, other] = [sleeper(), sleeper()];
    const bystander = launch(sandbox, scratchFolder(), other.command);
    const running = launch(
      sandbox,
      scratchFolder(),
      `(env -i setsid ${left.command} &); env -i ${left.command} & read _; exit 3`,
    );
    await expect.poll(() => [left.count(), other.count()]).toEqual([2, 1]);
    running.child.stdin.end("\n");
    expect(await running.exited).toEqual({ code: 3, signal: null });
    expect([left.count(), other.count()]).toEqual([0, 1]);
    expect(await running.stop(0)).toBe(false);
    expect(await bystander.stop(10_000)).toBe(false);
  });

  test("stop lets a program under a shell finish its writes", async () => {
    const dir = scratchFolder({ inner: "trap 'sleep 0.2; echo saved > out; exit' TERM; echo ready; sleep 100 & wait" });
    const running = launch(await openSandbox(enabled), dir, "sh inner; true");
    await once(running.child.stdout, "data");
    expect(await running.stop(10_000)).toBe(false);
    expect(fs.readFileSync(`${dir}/out`, "utf8")).toBe("saved\n");
  });

  test("stop forces a program that ignores it", async () => {
    const { command, count } = sleeper();
    const running = launch(await openSandbox(enabled), scratchFolder(), `trap '' TERM; setsid ${command} & ${command}`);
    await expect.poll(count).toBe(2);
    expect(await running.stop(50)).toBe(true);
    expect(count()).toBe(0);
  });

  test("stop works straight after launch", async () => {
    const { command, count } = sleeper();
    expect(await launch(await openSandbox(enabled), scratchFolder(), `exec ${command}`).stop(10_000)).toBe(false);
    expect(count()).toBe(0);
  });

  test("nothing outlives a killed runtime", async () => {
    const { command, count } = sleeper();
    const script = `(env -i setsid ${command} &); (env -i ${command} &); ${command}`;
    const request = { command: "sh", args: ["-c", script], cwd: "/", env, confinement: NOTHING };
    const source = `import { openSandbox } from "${new URL("../../src/workspace/open-sandbox.ts", import.meta.url)}";
      (await openSandbox(${enabled})).launch(${JSON.stringify(request)});`;
    const runtime = spawn(process.execPath, ["--input-type=module", "-e", source]);
    onTestFinished(() => void runtime.kill("SIGKILL"));
    await expect.poll(count, { timeout: 20_000 }).toBe(3);
    runtime.kill("SIGKILL");
    await expect.poll(count, { timeout: 20_000 }).toBe(0);
  });
});
