import path from "node:path";
import { beforeEach, expect, test } from "vitest";
import { needProgram, needSandbox } from "../support/programs.ts";
import { runIn } from "../support/run-in.ts";
import { scratchFolder } from "../support/scratch-folder.ts";

beforeEach((context) => needSandbox(context));

const SUITE = `
  describe("outer", () => describe("inner", () => {
    it("works", () => {});
    it("fails", () => { throw Error("not ok 9 - <error> ✖ a message"); });
    it.skip("skipped", () => {});
  }));
  it("a # & b", () => { throw Error("no"); });`;
const NODE_FILES = {
  "a.test.js": `const { describe, it } = require("node:test"); ${SUITE} it.todo("later", () => { throw 1; });`,
  "b.test.js": 'require("./missing");',
};
const PYTHON_FILES = {
  "test_a.py": `import unittest
class T(unittest.TestCase):
    def test_ok(self): pass
    def test_bad(self): self.fail("a - b")
    @unittest.skip("not now")
    def test_skip(self): pass
`,
};

const printed = (text, code = 1) => runIn(scratchFolder({ text }), `cat text; exit ${code}`);

test.each(["spec", "tap"])("node --test, as %s", async (reporter) => {
  const { tests } = await runIn(scratchFolder(NODE_FILES), `node --test --test-reporter=${reporter}`);
  expect(tests).toEqual({ failed: ["a # & b", "b.test.js", "outer > inner > fails"], passed: 1 });
});

test.each(["stdout", "ci/junit.xml"])("JUnit XML in %s, and never in a report that was there before", async (to) => {
  const old = '<testsuite><testcase name="old"><failure/></testcase></testsuite>';
  const dir = scratchFolder({ ...NODE_FILES, "ci/junit.xml": old, "old.xml": old });
  const { tests } = await runIn(dir, `node --test --test-reporter=junit --test-reporter-destination=${to}`);
  const failed = [/a # & b$/, /b\.test\.js$/, /fails$/].map((name) => expect.stringMatching(name));
  expect(tests).toEqual({ failed: expect.arrayContaining(failed), passed: 1 });
  expect(tests.failed).toHaveLength(3);
});

test("vitest", async () => {
  const vitest = path.resolve(import.meta.dirname, "../../node_modules/.bin/vitest");
  const { tests } = await runIn(scratchFolder({ ...NODE_FILES, "a.test.js": SUITE }), `${vitest} run --globals`);
  expect(tests).toEqual({
    failed: ["a.test.js > a # & b", "a.test.js > outer > inner > fails", "b.test.js"],
    passed: 1,
  });
});

test("jest, with its coverage table", async (context) => {
  const files = { ...NODE_FILES, "a.test.js": `require("./m"); ${SUITE}`, "package.json": "{}" };
  const dir = scratchFolder({ ...files, "m.js": "exports.f = () => {\nreturn 1;\n};" });
  const { tests, coverage } = await runIn(dir, `${needProgram(context, "jest")} -i --coverage --colors`);
  const failed = ["a.test.js > a # & b", "a.test.js > outer > inner > fails", "b.test.js > Test suite failed to run"];
  expect([tests, coverage]).toEqual([{ failed, passed: 1 }, 50]);
});

test("mocha, also when its number of failures looks like a missing program", async (context) => {
  const mocha = needProgram(context, "mocha");
  const dir = scratchFolder({
    "a.js": SUITE,
    "many.js": 'for (let i = 0; i < 127; i++) it("x", () => { throw Error(); });',
  });
  expect((await runIn(dir, `${mocha} a.js`)).tests).toEqual({
    failed: ["a # & b", "outer > inner > fails"],
    passed: 1,
  });
  const { ending, tests } = await runIn(dir, `${mocha} many.js`);
  expect([ending, new Set(tests.failed).size]).toEqual(["failed", 127]);
});

test("pytest", async (context) => {
  const more = 'import pytest\n@pytest.mark.parametrize("x", ["a - b", "c"])\ndef test_p(x): assert x == "c"\n';
  const { tests } = await runIn(scratchFolder({ ...PYTHON_FILES, "test_b.py": more }), needProgram(context, "pytest"));
  expect(tests).toEqual({ failed: ["test_a.py::T::test_bad", "test_b.py::test_p[a - b]"], passed: 2 });
});

test("unittest", async (context) => {
  const { tests } = await runIn(scratchFolder(PYTHON_FILES), `${needProgram(context, "python3")} -m unittest`);
  expect(tests).toEqual({ failed: [expect.stringMatching(/^test_bad \(test_a\.T/)], passed: 1 });
});

test("a failure that no test explains gives no per-test results", async () => {
  expect((await printed("ok 1 - a\n1..1\n")).tests).toBeUndefined();
  expect((await printed("1..3\nnot ok 1 - a\nok 2 - b\n")).tests).toBeUndefined();
  expect((await printed("✖ 3 problems\nnot ok\nFAILED to start\n")).tests).toBeUndefined();
  expect((await printed("1..2\r\nok 1 - a\r\nok 2 # SKIP\r\n", 0)).tests).toEqual({ failed: [], passed: 1 });
});

test("JUnit tags may span lines, and character data holds none", async () => {
  const xml = `<testsuite\n name="s"><testcase classname='c'\n name="a > b"><error/></testcase>
    <testcase name="ok"><system-out><![CDATA[\n<failure>\n]]></system-out></testcase></testsuite>`;
  expect((await printed(xml)).tests).toEqual({ failed: ["c > a > b"], passed: 1 });
});

test.each([
  ["# all files |  71.43 |   100.00 |  50.00 |", 71.43],
  ["All files |   90 |   80 |   70 |   60.5 |\nAll files | 99 | 99 | 99 | 99 |", 60.5],
  ["Statements   : 90% ( 9/10 )\nLines        : 87.5% ( 7/8 )", 87.5],
  ["TOTAL           13      2   85%", 85],
  ["TOTAL   20   5   75.00%   4   1   75.00%   30   3   90.00%   0   0   -", 90],
  ["66.67% coverage, 4/6 lines covered", 66.67],
  ["ok  \ta\t0.1s\tcoverage: 40.0% of statements\nok  \tb\t0.1s\tcoverage: 90.0% of statements", 40],
  ["ok  \ta\t0.1s\tcoverage: 40.0% of statements\ntotal:\t\t(statements)\t70.0%", 70],
  ["downloaded 100%", undefined],
])("coverage in %j", async (text, percent) => {
  expect((await printed(text, 0)).coverage).toBe(percent);
});
