import { expect, test } from "vitest";
import { filesRunBy } from "../../src/core/files-run-by.ts";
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
  "scripts/check.js": "require('./style');\r\nrequire('../src/app.js'); require('../index'); execSync(`sh ci/lib.sh`);",
  "scripts/style/index.js": 'import "../check.js"; import limits from "../lib/limits.js";',
  "scripts/lib/limits.ts": "",
  "scripts/release.js": "",
  "index.js": "require('./src/app')",
  "src/cli.js": "require('./app'); require('./checks/a.js')",
  "src/checks/a.js": "",
  "tests/run.js": "require('../scripts/release.js')",
  "tools/check.py": "import os, shop.cart\nfrom . import (\n  style as s,\n)\nfrom tools.deep import x\n",
  "tools/style.py": "",
  "tools/deep/__init__.py": "",
  "shop/cart.py": "",
  "checks/a.sh": "sh ci/lib.sh",
  "checks/b.sh": "",
  "gates/a.sh": "",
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
  ...["node scripts/check.js", "node scripts/check"].map((command) => [
    command,
    ["scripts/check.js", "scripts/style/index.js", "scripts/lib/limits.ts", "ci/lib.sh"],
  ]),
  ["python3 -m tools.check", ["tools/check.py", "tools/style.py", "tools/deep/__init__.py"]],
  ["node src/cli.js; node index; node tests/run.js", ["src/cli.js", "index.js", "tests/run.js"]],
  ["for f in checks/*.sh; do sh $f || exit 1; done", ["checks/a.sh", "checks/b.sh", "ci/lib.sh"]],
  ['for f in gates/*.sh checks/b.sh\ndo "$f"; done', ["gates/a.sh", "checks/b.sh"]],
  ["find checks -name '*.sh' | xargs -n1 sh", ["checks/a.sh", "checks/b.sh", "ci/lib.sh"]],
  ["for f in src/*.js; do node --check $f; node $f; done; sh -n gates/*.sh; find src; node --test src", []],
])("%s leads to the files that decide what it runs", async ([command, expected]) => {
  const files = await filesRunBy(
    [command],
    async (path) => FILES[path],
    async () => Object.keys(FILES),
  );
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
  ["node_modules/.bin/node", "added", "", "", true, false],
  ["web/node_modules", "added", "", "", true, false],
  ["node_modules/left-pad/index.js", "added", "", "", false, false],
  [".venv/bin/python", "added", "", "", true, false],
  ["venv/pyvenv.cfg", "added", "", "", true, false],
  ...["src/a-test.js", "a_test.mjs", "spec/aSpec.js", "spec/support/db.rb", "a.test-d.ts", "a/test.tsx", "a.phpt"].map(
    (path) => [path, "deleted", "", "", true, false],
  ),
  ["src/test-one.js", "edited", "if (require('./one') !== 1) throw 1;", "export {}", true, false],
  ["src/test-one.ts", "edited", "export const a = 1;\r\n  test.each([])('a', f);", "", true, false],
  ["src/test-one.js", "added", "", "test('a', f);", false, false],
  ["src/test-files.ts", "edited", "export const is = (path) => /a/.test(path);", "", false, false],
  ["spec/helpers/setup.js", "deleted", "beforeEach(f);", "", true, false],
  ["spec/design.md", "edited", "", "", false, false],
  ["src/openApiSpec.ts", "edited", "export default {};", "", false, false],
  ["testcart.py", "deleted", "class A(unittest.TestCase): pass", "", true, false],
  ["testimonials.py", "edited", "def show(): pass", "", false, false],
  ["src/it/CartIT.java", "deleted", "@Test void a() {}", "", true, false],
  ["src/main/AbTest.java", "edited", "class AbTest {}", "", false, false],
  ["src/CartTest.php", "deleted", "class CartTest extends TestCase {}", "", true, false],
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
