import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http2 from "node:http2";
import net from "node:net";
import path from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import tls from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { dial, openGateway } from "../../src/cluster/connection.ts";
import { ClusterKey } from "../../src/cluster/key.ts";
import { needProgram, needSandbox } from "../support/programs.ts";
import { scratchFolder } from "../support/scratch-folder.ts";
import { scratchTeam } from "../support/team.ts";
import { DONE, openPuppet } from "./puppet.ts";
import { freePort, KEY, openRig } from "./rig.ts";

const key = new ClusterKey({ ROPETEAM_CLUSTER_KEY: KEY });

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

function selfSigned(context) {
  const dir = scratchFolder();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=temporal.test -days 1";
  const names =
    "-addext subjectAltName=DNS:temporal.test -addext basicConstraints=critical,CA:FALSE -keyout key -out cert";
  execFileSync(needProgram(context, "openssl"), `${request} ${names}`.split(" "), { cwd: dir, stdio: "pipe" });
  return { dir, key: fs.readFileSync(`${dir}/key`), cert: fs.readFileSync(`${dir}/cert`) };
}

async function gatewayFor(carry = async () => undefined) {
  const gateway = await openGateway({}, key, carry);
  onTestFinished(gateway.close);
  const admit = (shift, signal = new AbortController().signal) =>
    gateway.admit(shift, signal, ({ link, close }) => {
      link.serve({ brief: (token) => `the brief of ${token}` });
      onTestFinished(close);
    });
  return { ...gateway.address, admit };
}

test("the endpoint is on loopback, and nothing that passes can be read on the wire", async () => {
  const { host, port, admit } = await gatewayFor(async (_, body) =>
    Readable.from([await buffer(body.iterator({ destroyOnReturn: false })), "the pack"]),
  );
  expect(host).toBe("127.0.0.1");
  const wire = [];
  const tap = net.createServer((near) => {
    const far = net.connect(port, host);
    for (const end of [near, far]) end.on("data", (bytes) => wire.push(bytes)).on("error", () => {});
    near.pipe(far).pipe(near);
  });
  admit("s1");
  const connection = await dial({ host, port: await listening(tap), shift: "s1" }, key);
  onTestFinished(connection.close);
  expect(await connection.link.ask("brief", "a-member-token")).toBe("the brief of a-member-token");
  expect(String(await buffer(await connection.get({ repo: "some-repo" })))).toBe("the pack");
  const seen = Buffer.concat(wire);
  expect([...seen.subarray(0, 2)]).toEqual([0x16, 3]);
  for (const word of ["a-member-token", "the pack", "some-repo", KEY]) expect(seen.includes(word)).toBe(false);
});

test("a shift connects once, with the cluster key, and only while it is wanted", async () => {
  const { admit, ...address } = await gatewayFor();
  const over = new AbortController();
  admit("wanted");
  admit("over", over.signal);
  over.abort();
  const other = new ClusterKey({ ROPETEAM_CLUSTER_KEY: "another key" });
  await expect(dial({ ...address, shift: "wanted" }, other)).rejects.toThrow();
  await expect(dial({ ...address, shift: "over" }, key)).rejects.toThrow();
  await expect(fetch(`http://127.0.0.1:${address.port}/link`)).rejects.toThrow();
  onTestFinished((await dial({ ...address, shift: "wanted" }, key)).close);
  await expect(dial({ ...address, shift: "wanted" }, key)).rejects.toThrow();
});

test("a worker does not take a server with a certificate for its conductor", async (context) => {
  const port = await listening(tls.createServer(selfSigned(context)));
  await expect(dial({ host: "127.0.0.1", port, shift: "s" }, key)).rejects.toThrow(/alert/);
});

test("a transfer that fails gives the conductor's reason, and the link goes on", async () => {
  const { admit, ...address } = await gatewayFor(() => Promise.reject(new Error("The disk is full.")));
  admit("s");
  const connection = await dial({ ...address, shift: "s" }, key);
  onTestFinished(connection.close);
  await expect(connection.put({}, Readable.from([Buffer.alloc(5 << 20)]))).rejects.toThrow("The disk is full.");
  expect(await connection.link.ask("brief", "ada")).toBe("the brief of ada");
});

test("Temporal's own settings for TLS, client certificates and API keys work", async (context) => {
  const rig = openRig(needProgram(context, "temporal"));
  onTestFinished(rig.close);
  context.onTestFailed(() => console.error(rig.output()));
  const { dir, ...pair } = selfSigned(context);
  const behind = http2.connect(`http://${(await rig.server()).address}`).on("error", () => {});
  onTestFinished(() => behind.destroy());
  const keys = new Set();
  const front = http2.createSecureServer({ ...pair, ca: pair.cert, requestCert: true, rejectUnauthorized: true });
  front.on("stream", (near, headers) => {
    keys.add(headers.authorization);
    const far = behind.request({ ...headers, ":scheme": "http" });
    const trailers = {};
    far.on("trailers", (given) => Object.assign(trailers, given));
    far.on("response", (response) => {
      if (near.destroyed) return;
      near.respond(response, response["grpc-status"] ? { endStream: true } : { waitForTrailers: true });
      far.pipe(near.on("wantTrailers", () => near.sendTrailers(trailers)));
    });
    near.on("error", () => {}).on("close", () => far.close(http2.constants.NGHTTP2_CANCEL));
    near.pipe(far.on("error", () => {}));
  });
  const temporal = `127.0.0.1:${await listening(front)}`;
  const env = {
    ROPETEAM_CLUSTER_KEY: KEY,
    TEMPORAL_API_KEY: "the-api-key",
    TEMPORAL_TLS_SERVER_NAME: "temporal.test",
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: `${dir}/cert`,
    TEMPORAL_TLS_CLIENT_CERT_PATH: `${dir}/cert`,
    TEMPORAL_TLS_CLIENT_KEY_PATH: `${dir}/key`,
  };
  await rig.worker("one", temporal, { env });
  const { agent } = await openPuppet(context, () => `echo "$TEMPORAL_API_KEY$(cat ${dir}/key)" > seen; ${DONE}`);
  const team = await scratchTeam({ tasks: [{ id: "ada" }], config: { checks: { test: "true" } }, env });
  expect((await team.run({ agent, temporal })).status).toBe("complete");
  expect([...keys]).toEqual(["Bearer the-api-key"]);
  expect(team.onBranch("seen")).toBe("\n");
});

test.for([
  [{ ROPETEAM_CLUSTER_KEY: " " }, "ROPETEAM_CLUSTER_KEY is not set"],
  [{ ROPETEAM_CLUSTER_KEY: "short", ROPETEAM_CLUSTER_LISTEN: "192.0.2.1" }, "too short"],
  [{ ROPETEAM_CLUSTER_LISTEN: "0.0.0.0:7400" }, "ROPETEAM_CLUSTER_ADVERTISE"],
  [{ ROPETEAM_CLUSTER_LISTEN: "https://conductor" }, "Give host or host:port"],
  [{}, "temporal server start-dev"],
])("with %o no team is made", async ([env, message]) => {
  const team = await scratchTeam({ tasks: [{ id: "ada" }], env: { ROPETEAM_CLUSTER_KEY: KEY, ...env } });
  const nobody = `127.0.0.1:${await freePort()}`;
  const result = await team.cli("run", "Try it.", "--preset", "scratch", "--temporal", nobody, ...team.flags);
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(team.folder).toThrow("no teams");
});

test("a worker refuses bad settings before it connects", async () => {
  const team = await scratchTeam({ env: { ROPETEAM_CLUSTER_KEY: KEY } });
  const refusal = async (...args) => {
    const { code, stderr } = await team.cli("worker", "--temporal", `127.0.0.1:${await freePort()}`, ...args);
    return code === 2 && stderr;
  };
  expect(await refusal("--slots", "0")).toContain("--slots");
  expect(await refusal("--agent", "cluade")).toContain("is unknown");
  expect(await refusal("--copy-from", "nowhere")).toContain("does not exist");
  expect(await refusal("--temporal", "http://127.0.0.1/")).toContain("Give host:port");
  delete team.env.ROPETEAM_CLUSTER_KEY;
  expect(await refusal()).toContain("ROPETEAM_CLUSTER_KEY is not set");
});

test("without Temporal's packages a team runs here, and a cluster gives the install command", async (context) => {
  needSandbox(context);
  const top = path.resolve(import.meta.dirname, "../..");
  const install = scratchFolder();
  for (const name of ["bin", "dist", "roles", "presets", "skills", "package.json"])
    fs.cpSync(path.join(top, name), path.join(install, name), { recursive: true });
  fs.mkdirSync(`${install}/node_modules`);
  for (const name of fs.readdirSync(`${top}/node_modules`).filter((name) => name !== "@temporalio"))
    fs.symlinkSync(`${top}/node_modules/${name}`, `${install}/node_modules/${name}`);
  const { cwd, env } = await scratchTeam({ tasks: [{ id: "ada" }], env: { ROPETEAM_CLUSTER_KEY: KEY } });
  const cli = (...args) =>
    spawnSync(process.execPath, [`${install}/bin/ropeteam.js`, ...args], { cwd, env, encoding: "utf8" });
  const run = ["run", "Try it.", "--preset", "scratch", "--yes", "--agent", `exec:${DONE}`];
  const temporal = ["--temporal", `127.0.0.1:${await freePort()}`];
  for (const args of [["worker"], run])
    expect(cli(...args, ...temporal)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/npm install .*@temporalio\/client.*@temporalio\/worker/),
    });
  expect(cli(...run).status).toBe(0);
});
