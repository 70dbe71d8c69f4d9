import { expect, test } from "vitest";
import { filesRunBy } from "../../src/core/commands.ts";
import { classifyChange } from "../../src/core/guards.ts";
import { mergeDependencies, withCheckSettings } from "../../src/core/manifests.ts";
import { signalsOf } from "../../src/core/signals.ts";

const FILES = {
  "package.json": `\uFEFF${JSON.stringify({ scripts: { pretest: "node pre.js", test: "npm run unit", unit: "sh ci/run.sh", dev: "node src/app.js" } })}`,
  "ci/run.sh": '# node src/app.js\r\n. "$(dirname "$0")/lib.sh"\r\nsh ci/run.sh\r\n',
  "ci/lib.sh": "",
  "pre.js": "",
  Makefile: "TOOL = python3 tool.py\ninclude rules.mk\n\nserve:\n\tnode src/app.js\n\ntest: lint\n\n\t@$(TOOL) src\n",
  "rules.mk": "lint:\n\t./lint\n",
  lint: "#!/bin/sh\neslint -c rules.json src/app.js\n",
  "rules.json": "",
  "tool.py": "",
  "src/app.js": "",
  "web/package.json": '{"scripts":{"test":"node my\\u0020run.js; node \'my run.js\'"}}',
  "web/my run.js": "",
};

test.for([
  ["npm test", ["package.json", "pre.js", "ci/run.sh", "ci/lib.sh"]],
  ["CI=1 make test", ["Makefile", "rules.mk", "lint", "rules.json", "tool.py"]],
  ["make", ["Makefile", "rules.mk", "src/app.js"]],
  [
    "cd web && pnpm run test",
    ["web/package.json", "web/my run.js", "package.json", "pre.js", "ci/run.sh", "ci/lib.sh"],
  ],
  ["bash -c 'timeout 5 python3 -m tool' > pre.js", ["tool.py"]],
  ["vitest --config=./rules.json src", ["rules.json"]],
  ["! { test -e pre.js && grep -c pre.js src/app.js; }; node --check src/app.js; node -e 'require(\"./tool.py\")'", []],
])("%s leads to the files that decide what it runs", async ([command, expected]) => {
  const files = await filesRunBy([command], async (path) => FILES[path]);
  expect([...files].filter((path) => path in FILES).sort()).toEqual(expected.toSorted());
});

const TOML =
  '[project]\nname = "x"\ndependencies = [\n  "a[b]", # why\n]\n\n[tool.pytest.ini_options]\naddopts = "-q"\n';

test.for([
  ["tests/a.test.js", "added", "", "", false, false],
  ["tests/a.test.js", "deleted", "", "", true, false],
  ["tests/conftest.py", "added", "", "", true, false],
  ["web/vitest.config.mts", "edited", "", "", true, false],
  ["src/a.js", "edited", "", "", false, false],
  ["check.sh", "edited", "", "", true, false],
  ["yarn.lock", "edited", "", "", false, true],
  ["requirements-dev.txt", "edited", "a", "b", false, true],
  ["package.json", "edited", '{"scripts":{}}', '\uFEFF{ "devDependencies": {"a":"1"},\r\n"scripts": {} }', false, true],
  ["package.json", "edited", "{}", '{"version":"2"}', false, false],
  ["package.json", "edited", "{}", '{"scripts":{"pretest":"x"},"dependencies":{}}', true, false],
  ["package.json", "edited", "{}", "{", true, false],
  ["new/package.json", "added", "", '{"scripts":{}}', false, false],
  ["pyproject.toml", "edited", TOML, TOML.replace('"a[b]",', '"a", "c",').replaceAll("\n", "\r\n"), false, true],
  ["pyproject.toml", "edited", TOML, TOML.replace("-q", "-k none"), true, false],
  ["Cargo.toml", "edited", "[package]\n", '[package]\n[dev-dependencies]\na = { version = "1" }\n', false, true],
  ["Cargo.toml", "edited", "[package]\n", "[package]\nautotests = false\n", true, false],
])("%s, %s: case %#", async ([path, kind, before, after, guarded, dependencies]) => {
  const run = new Set(["check.sh", "src", "tests/a.test.js"]);
  expect(await classifyChange(path, kind, run, async (side) => ({ before, after })[side])).toMatchObject({
    guarded,
    dependencies,
  });
});

test("a TOML manifest gets its earlier check settings and keeps its dependencies", () => {
  const now = TOML.replace("a[b]", "c").replace("-q", "-k none");
  expect(withCheckSettings("pyproject.toml", now, TOML)).toBe(
    '[project]\nname = "x"\ndependencies = [\n  "c", \n]\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  );
});

test("dependencies merge by name, and two versions of one do not", () => {
  const manifest = (dependencies) =>
    `${JSON.stringify({ name: "x", dependencies }, null, "\t")}\n`.replaceAll("\n", "\r\n");
  expect(mergeDependencies(manifest({ old: "1" }), manifest({ old: "1", b: "1" }), manifest({ a: "1" }))).toBe(
    manifest({ a: "1", b: "1" }),
  );
  expect(mergeDependencies(manifest({}), manifest({ a: "1" }), manifest({ a: "2" }))).toBeUndefined();
});

const edit = (path, ...lines) => ({ path, kind: "edited", test: path.includes(".test."), lines });

test.for([
  [[edit("src/a.js", "x"), edit("a.test.js", "password"), edit("README.md", "log in")], []],
  [[edit("src/a.js"), edit("src/b.js")], ["large"]],
  [[{ ...edit("src/a.js"), kind: "added" }], ["large"]],
  [[edit("src/a.js", ...Array(41).fill("x"))], ["large"]],
  [[edit(".github/workflows/ci.yml")], ["large"]],
  [[edit("src/auth/index.js")], ["sensitive"]],
  [[edit("src/a.js", "if (checkAPIKey(key)) {")], ["sensitive"]],
  [[edit("a.py", "user.password_hash = x")], ["sensitive"]],
  [
    [
      edit(
        "src/authors.js",
        "const author = tokenizer.next().token;",
        "// no password here",
        "git.checkout(session)",
        "catalog in",
      ),
    ],
    [],
  ],
  [[edit("src/App.tsx")], ["ui"]],
])("signals of case %#", ([changes, expected]) => {
  expect(signalsOf(changes)).toEqual(["changed", ...expected]);
});

test("an empty diff shows nothing", () => {
  expect(signalsOf([])).toEqual([]);
});
