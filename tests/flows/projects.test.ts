// Projects as users have them.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../src/server/listen.ts";
import { needProgram } from "../support/programs.ts";
import { done, scratchTeam, shell, specOf, writeFile } from "../support/team.ts";
import { answer, byRole, filesOf, moduleOf, rolesOf, taskOf } from "./script.ts";

/** A project with nothing configured, so that its checks and set-up are the detected ones. */
async function bareProject(files, options) {
  const team = await scratchTeam(options);
  team.git("rm", "-rq", "package.json", "src", "tests", ".ropeteam/config.yaml");
  team.commit(files);
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: team.cwd, env: team.env, encoding: "utf8" }).trim();
  return { team, run };
}

test("in a pnpm monorepo, a task adds a dependency to its own package", async (context) => {
  const pnpm = needProgram(context, "pnpm");
  const manifest = (name, more = {}) => `${JSON.stringify({ name, version: "1.0.0", ...more }, null, 2)}\n`;
  const { team, run } = await bareProject(
    {
      ".gitignore": "node_modules\n",
      "package.json": manifest("root", { private: true }),
      "pnpm-workspace.yaml": "packages:\n  - packages/*\noffline: true\nupdateNotifier: false\n",
      "packages/money/package.json": manifest("money"),
      "packages/money/index.js": "module.exports = 100;\n",
      "packages/shop/package.json": manifest("shop", { scripts: { test: "node --test" } }),
      "packages/shop/src/price.js": "module.exports = 1;\n",
      "packages/shop/tests/price.test.js": specOf("price", "it > 0"),
    },
    {
      tasks: [{ id: "cents", owns: ["packages/shop/src/", "packages/shop/tests/"], review: ["skeptic"] }],
      env: { PATH: [path.dirname(process.execPath), path.dirname(pnpm), process.env.PATH].join(path.delimiter) },
      play: byRole({
        engineer: () => [
          shell("pnpm --filter shop add 'money@workspace:*'"),
          writeFile("packages/shop/src/price.js", 'module.exports = require("money");\n'),
          writeFile("packages/shop/tests/cents.test.js", specOf("price", "it === 100")),
          done,
        ],
      }),
    },
  );
  run(pnpm, "install");
  team.commit({}, "Lock");
  const view = await team.run();
  expect(taskOf(view, "cents")).toMatchObject({
    status: "completed",
    setbacks: [],
    waivers: {},
    checks: [{ verdict: "passed" }],
  });
  expect(filesOf(team)).toEqual([
    "packages/shop/package.json",
    "packages/shop/src/price.js",
    "packages/shop/tests/cents.test.js",
    "pnpm-lock.yaml",
  ]);
  expect(fs.existsSync(path.join(team.cwd, "packages/shop/node_modules/money"))).toBe(false);
  expect((await team.cli("verify")).code).toBe(0);
});

/** Fails whenever the test's own server says so, since a check keeps no files from one run to the next. */
const flakyTest = (url) =>
  `require("node:test").test("the weather", async () => require("node:assert").equal(await (await fetch("${url}")).text(), "fine"));\n`;

test.for([1, 2])(
  "a suite with a flaky test and two that already fail lets good work land, and no new failure (flakes on run %i)",
  async (first) => {
    let runs = 0;
    // The base and the bad work are each run twice, so the fifth run is the good work's first.
    const weather = await listen(() => new Response([first, 5].includes(++runs) ? "storm" : "fine"));
    onTestFinished(weather.close);
    const team = await scratchTeam({
      files: {
        "tests/weather.test.js": flakyTest(weather.url),
        "tests/old.test.js": specOf("answer", "it === 0", "first old failure"),
        "tests/older.test.js": specOf("answer", "it === 1", "second old failure"),
      },
      tasks: [{ id: "greeting" }],
      play: ({ n }) => [
        ...moduleOf("greeting"),
        writeFile("src/answer.js", `module.exports = ${n === 1 ? 43 : 42};\n`),
        done,
      ],
    });
    const { questions } = await team.run();
    expect(questions[0].text).toMatch(/"accept".*first old failure, second old failure\n/);
    expect(team.model.requests).toEqual([]);

    const view = await answer(team, "accept");
    const task = taskOf(view, "greeting");
    expect(task).toMatchObject({ status: "completed", checks: [{ verdict: "tolerated" }] });
    expect(task.setbacks.map(({ detail }) => detail)).toEqual([expect.stringMatching(/New failures: answer/)]);
    expect(view.repos[0].tolerated).toEqual(["first old failure", "second old failure"]);
    const { stdout } = await team.cli("status", "--markdown");
    expect(stdout).toMatch(/only accepted failures, flaky: the weather.*first old failure/s);
    expect((await team.cli("verify")).code).toBe(0);
  },
);

/** A build backend in the tree, so that pip needs no index. It makes the editable wheel that setuptools would. */
const BACKEND = `import os, zipfile

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    name = "shop-1.0-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(wheel_directory, name), "w") as wheel:
        wheel.writestr("shop.pth", os.path.abspath("src"))
        wheel.writestr("shop-1.0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: shop\\nVersion: 1.0\\n")
        wheel.writestr("shop-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("shop-1.0.dist-info/RECORD", "")
    return name
`;

test("with an editable install of the checkout active, members and checks still run the team's Python code", async (context) => {
  const python = needProgram(context, "python3");
  needProgram(context, "pytest");
  const packages = execFileSync(python, ["-c", "import os, pytest; print(os.path.dirname(pytest.__path__[0]))"], {
    encoding: "utf8",
  }).trim();
  const { team, run } = await bareProject(
    {
      ".gitignore": ".venv\n__pycache__\n.pytest_cache\n",
      "pyproject.toml":
        '[project]\nname = "shop"\nversion = "1.0"\n\n[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
      "backend.py": BACKEND,
      "src/shop/__init__.py": "PRICE = 1\n",
      "tests/test_price.py": "import shop\n\ndef test_price():\n    assert shop.PRICE > 0\n",
    },
    {
      tasks: [{ id: "price" }],
      // The machine's own pytest stands in for a download.
      env: {
        PIP_NO_INDEX: "1",
        PIP_DISABLE_PIP_VERSION_CHECK: "1",
        PYTHONPATH: packages,
        PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
      },
      play: ({ n }) => [
        writeFile("src/shop/__init__.py", `PRICE = ${n === 1 ? -1 : 200}\n`),
        shell("python -c 'import shop; print(shop.PRICE)' > seen.txt"),
        done,
      ],
    },
  );
  const venv = path.join(team.cwd, ".venv");
  run(python, "-m", "venv", "--without-pip", "--system-site-packages", venv);
  Object.assign(team.env, { VIRTUAL_ENV: venv, PATH: `${venv}/bin${path.delimiter}${team.env.PATH}` });
  run("python", "-m", "pip", "install", "-q", "-e", ".");

  const task = taskOf(await team.run(), "price");
  expect(task.setbacks.map(({ detail }) => detail)).toEqual([expect.stringContaining("assert -1 > 0")]);
  expect(task).toMatchObject({ status: "completed", checks: [{ verdict: "passed" }] });
  expect([filesOf(team), team.onBranch("seen.txt")]).toEqual([["seen.txt", "src/shop/__init__.py"], "200\n"]);
  expect(run("python", "-c", "import shop; print(shop.PRICE)")).toBe("1");
});

test("a base that moves during the run is synced without a model call, and then merged", async () => {
  const team = await scratchTeam({
    tasks: [{ id: "greeting" }],
    play() {
      team.commit({
        "NEWS.md": "News\n",
        "tests/answer.test.js": specOf("answer", "it === 7"),
        "src/answer.js": "module.exports = 7;\n",
      });
      return [...moduleOf("greeting"), done];
    },
  });
  await team.run();
  const moved = team.git("rev-parse", "main");
  expect((await team.cli("merge")).code).toBe(0);
  expect(team.git("rev-parse", "main")).toBe(team.git("rev-parse", "ropeteam/scratch"));
  expect(team.git("merge-base", "main", moved)).toBe(moved);
  expect(team.git("ls-files")).toMatch(/NEWS.md.*src\/greeting.js/s);
  expect([rolesOf(team), team.git("status", "--short")]).toEqual([["engineer"], ""]);
});

test("a base that moves into a conflict becomes a task, and merges only once that is resolved", async () => {
  const team = await scratchTeam({
    files: { "words.txt": "hello\n" },
    tasks: [{ id: "greeting" }],
    play({ task, n }) {
      // The first try leaves the conflict as it is.
      if (task !== "greeting")
        return n === 1 ? [done] : [shell("sed -i.old '/^[<=>]\\{7\\}/d' words.txt && rm words.txt.old"), done];
      team.commit({ "words.txt": "hello from the user\n" });
      return [writeFile("words.txt", "hello from the team\n"), done];
    },
  });
  await team.run();
  const moved = team.git("rev-parse", "main");
  expect((await team.cli("sync")).code).toBe(0);
  expect(team.cues[1].news).toMatch(/conflicts.*words.txt/s);
  expect(team.cues[2].news).toContain("Conflict markers are left");
  expect(team.git("rev-parse", "main")).toBe(moved);
  expect((await team.cli("merge")).code).toBe(0);
  expect(fs.readFileSync(path.join(team.cwd, "words.txt"), "utf8").trim().split("\n").sort()).toEqual([
    "hello from the team",
    "hello from the user",
  ]);
  expect((await team.cli("verify")).code).toBe(0);
});
