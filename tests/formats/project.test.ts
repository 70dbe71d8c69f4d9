import fs from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { detectProject } from "../../src/formats/project.ts";
import { cacheEnvironment } from "../../src/workspace/caches.ts";
import { needProgram, needSandbox } from "../support/programs.ts";
import { runIn } from "../support/run-in.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

afterEach(() => vi.unstubAllEnvs());

const detect = (files) => detectProject(Object.keys(files), (file) => files[file]);
const checksOf = (files) => detect(files).checks.map(({ command }) => command);
const manifest = (scripts, more = {}) => ({ "package.json": JSON.stringify({ name: "p", scripts, ...more }) });

/** Sets the project up in the sandbox, and gives a way to run its commands by name. */
async function setUp(files, programs = []) {
  const { checks, setup = "true", coverage } = detect(files);
  const [dir, shared, own] = [scratchFolder(files), scratchFolder(), scratchFolder()];
  const options = { programs, env: { ...cacheEnvironment(shared, own), CGO_ENABLED: "0" }, writable: [shared, own] };
  const commands = { coverage, ...Object.fromEntries(checks.map(({ name, command }) => [name, command])) };
  const run = (name) => runIn(dir, commands[name] ?? name, options);
  const result = await run(setup);
  expect(result.ending, result.output).toBe("passed");
  return { dir, run };
}

test("checks come cheapest first, however the files were saved", () => {
  const files = {
    ...manifest({ test: "jest", build: "tsc", "type-check": "tsc --noEmit", dev: "vite" }),
    "package-lock.json": "{}",
    Makefile: "X := 1\n\nlint: deps ## no --fix\n\teslint .\n\ntest:\n\tnpm test\n",
  };
  expect(checksOf(files)).toEqual(["make lint", "npm run type-check", "npm run build", "npm test"]);
  expect(detect(files)).toMatchObject({
    setup: expect.stringMatching(/^npm ci/),
    app: 'npm run dev -- --port "$PORT"',
  });
  const windows = Object.entries(files).map(([file, text]) => [file, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  expect(detect(Object.fromEntries(windows))).toEqual(detect(files));
});

test.each([
  [{}, []],
  [manifest({ test: 'echo "Error: no test specified" && exit 1', lint: "exit 0", build: "" }), []],
  [manifest({ test: "echo testing && jest --watchAll=false" }), ["npm test"]],
  [manifest({ lint: "npm run fix", fix: "eslint --fix .", build: "tsc -w" }), []],
  [manifest({ lint: "biome check --write", "lint:check": "biome check" }), ["npm run lint:check"]],
  [manifest({ test: "jest --watch" }), ["node_modules/.bin/jest"]],
  [manifest({ test: "react-scripts test" }), ["CI=true npm test"]],
  [{ ...manifest({ test: "x" }), "yarn.lock": "" }, ["yarn test"]],
  [{ ...manifest({ test: "x" }), "bun.lock": "" }, ["bun run test"]],
  [{ "test_a.py": "def test_a(): pass" }, ["python3 -m pytest"]],
  [{ "package.json": "{ broken" }, ["npm test"]],
  [
    { ...manifest({}, { workspaces: ["p/*"] }), "p/a/package.json": '{"scripts":{"test":"x"}}' },
    ["npm run test --workspaces --if-present"],
  ],
  [{ Makefile: "lint: fmt\n\truff check\nfmt:\n\t@black .\ntest := 1\ncheck:\n\t./run\n" }, ["make check"]],
  [{ Makefile: "test:\n\tgo test -race ./...\n", "go.mod": "" }, ["go vet ./...", "make test"]],
  [
    { ...manifest({ test: "x" }), "go.mod": "", "requirements.txt": "mkdocs" },
    ["go vet ./...", "npm test && go test ./..."],
  ],
  [
    { "pyproject.toml": "[tool.ruff.lint]\n[tool.mypy]\nfiles = ['a']\n[tool.pytest.ini_options]" },
    ["ruff check --no-fix .", "mypy", "pytest"].map((tool) => `.venv/bin/python -m ${tool}`),
  ],
])("%j has the checks %j", (files, commands) => {
  expect(checksOf(files)).toEqual(commands);
});

test("Python is set up by the tool whose lockfile it has, and otherwise by pip", () => {
  const pyproject = '[project]\nname = "p"\n[project.optional-dependencies]\ntest = ["pytest"]\ngpu = ["big"]\n';
  const setup = (lockfile) => detect({ "pyproject.toml": pyproject, [lockfile]: "" }).setup;
  expect(setup("uv.lock")).toBe("uv sync --locked --extra test");
  expect(setup("poetry.lock")).toBe("poetry install --no-interaction --extras test");
  expect(setup("README")).toBe("python3 -m venv .venv && .venv/bin/python -m pip install -q -e '.[test]' pytest");
});

test.for(["npm", "pnpm"])("%s installs and tests in the sandbox, and writes no lockfile", async (manager, context) => {
  const files = {
    ...manifest({ test: "node --test" }, { dependencies: { dep: "file:dep" } }),
    ...(manager === "pnpm" && { "pnpm-workspace.yaml": "" }),
    "dep/package.json": '{ "name": "dep", "version": "1.0.0" }',
    "dep/index.js": "module.exports = 1;\n",
    "half.js": "exports.f = () => {\n  return 1;\n};\nexports.n = require('dep');\n",
    "a.test.js": 'require("node:test")("loads", () => require("./half.js"));',
  };
  needSandbox(context);
  const { dir, run } = await setUp(files, [needProgram(context, manager)]);
  expect(await run("test")).toMatchObject({ ending: "passed", tests: { failed: [], passed: 1 } });
  expect((await run("coverage")).coverage).toSatisfy((percent) => percent > 0 && percent < 100);
  expect(fs.readdirSync(dir).filter((name) => name.includes("lock"))).toEqual([]);
  expect((await run("find node_modules -type f -links +1")).output).toBe("");
});

test("Python tests run in a virtual environment in the workspace", async (context) => {
  const source =
    "import sys, os, unittest, shop\nclass T(unittest.TestCase):\n  def test_venv(self): assert sys.prefix == os.path.abspath('.venv')\n";
  const { run } = await setUp({ "pyproject.toml": "", "shop/__init__.py": "", "tests/test_a.py": source }, [
    needProgram(context, "python3"),
  ]);
  expect(await run("test")).toMatchObject({ ending: "passed", tests: { failed: [], passed: 1 } });
});

test("Go reports tests and coverage", async (context) => {
  const testFile = (body) => `package m\nimport "testing"\nfunc TestA(t *testing.T) { ${body} }\n`;
  const files = {
    "go.mod": "module example.com/m\ngo 1.21\n",
    "m.go": "package m\nfunc A() int { return 1 }\nfunc B() int { return 2 }\n",
    "m_test.go": testFile("A()"),
  };
  const { dir, run } = await setUp(files, [needProgram(context, "go")]);
  expect(await run("coverage")).toMatchObject({ ending: "passed", coverage: 50 });
  fs.writeFileSync(`${dir}/m_test.go`, testFile('t.Run("a b", func(t *testing.T) { t.Fail() })'));
  expect((await run("test")).tests.failed).toEqual(["example.com/m > TestA", "example.com/m > TestA/a_b"]);
  fs.writeFileSync(`${dir}/m_test.go`, testFile("missing()"));
  expect((await run("test")).tests.failed).toEqual(["example.com/m"]);
});

test("Cargo reports the tests of every target, under the user's own settings", async (context) => {
  vi.stubEnv("CARGO_HOME", scratchFolder({ "config.toml": '[env]\nFROM_SETTINGS = "yes"\n' }));
  const files = {
    "Cargo.toml": '[package]\nname = "r"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": '#[test] fn good() { assert_eq!(env!("FROM_SETTINGS"), "yes") }\n#[test] fn bad() { panic!() }',
    "tests/crash.rs": "#[test] fn dies() { std::process::exit(3) }",
    "tests/it.rs": "#[test] fn bad() { panic!() }",
  };
  const { dir, run } = await setUp(files, [needProgram(context, "cargo")]);
  expect(fs.existsSync(`${dir}/Cargo.lock`)).toBe(false);
  const failed = ["crash tests/crash.rs", "it tests/it.rs > bad", "r src/lib.rs > bad"];
  expect((await run("test")).tests).toEqual({ failed, passed: 1 });
});
