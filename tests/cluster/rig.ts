// A real Temporal server and real workers, each a process of its own. The benchmark uses them too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";

const BIN = path.resolve(import.meta.dirname, "../../bin/ropeteam.js");

export const KEY = "a-cluster-key-for-tests-0123456789";

export async function freePort() {
  const server = net.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** `close` ends every process that the rig started, and removes its folder. */
export function openRig(temporal) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ropeteam-cluster-")));
  const started = [];
  const folder = (...names) => {
    fs.mkdirSync(path.join(root, ...names), { recursive: true });
    return path.join(root, ...names);
  };
  const PATH = [path.dirname(process.execPath), process.env.PATH].join(path.delimiter);

  /** `ip netns exec` becomes the program, so signals reach it. */
  function start([command, ...args], { netns, ...options }) {
    const child = netns
      ? spawn("ip", ["netns", "exec", netns, command, ...args], options)
      : spawn(command, args, options);
    const running = {
      child,
      output: "",
      exited: once(child, "exit").then(([code]) => code),
      kill(signal = "SIGKILL") {
        child.kill(signal);
        return running.exited;
      },
      says: (pattern) =>
        new Promise((resolve, reject) => {
          const look = () => pattern.test(running.output) && resolve(running);
          for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
          child.on("close", () => reject(new Error(`It ended without saying ${pattern}:\n${running.output}`)));
          look();
        }),
    };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (running.output += text));
    started.push(running);
    return running;
  }
  const ropeteam = (args, options) => start([process.execPath, BIN, ...args], options);

  return {
    root,
    folder,
    ropeteam,
    /** All that its processes have printed. */
    output: () => started.map(({ output }) => output).join("\n"),
    /** With `database`, it keeps its history in that file. */
    async server({ ip = "127.0.0.1", port, database, netns } = {}) {
      const chosen = port ?? (await freePort());
      // Bound to one address other than loopback, the server cannot reach its own parts.
      const bound = netns ? "0.0.0.0" : ip;
      const args = [
        "--headless",
        "--ip",
        bound,
        "--port",
        `${chosen}`,
        ...(database ? ["--db-filename", database] : []),
      ];
      const server = start([temporal, "server", "start-dev", ...args], { netns, env: { PATH, HOME: root } });
      return Object.assign(await server.says(/Server: /), { address: `${ip}:${chosen}` });
    },
    /** Resolves once it is ready. It has a home, a state folder and a current folder of its own. */
    worker(name, address, { args = [], env = {}, netns } = {}) {
      const own = { HOME: folder(name, "home"), ROPETEAM_HOME: folder(name, "state"), WORKER: name };
      return ropeteam(["worker", "--temporal", address, "--name", name, ...args], {
        netns,
        cwd: folder(name, "files"),
        env: { PATH, LANG: "C.UTF-8", ROPETEAM_CLUSTER_KEY: KEY, ...own, ...env },
      }).says(/is ready/);
    },
    async close() {
      await Promise.all(started.map((each) => each.kill()));
      fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
