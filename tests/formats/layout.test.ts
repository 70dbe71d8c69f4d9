import picomatch from "picomatch";
import { describe, expect, test } from "vitest";
import { mapScope } from "../../src/formats/layout.ts";

function covers(scope, file) {
  const matches = (pattern) => picomatch.isMatch(file, pattern.replace(/\/$/, "/**"), { dot: true });
  const excluded = scope.filter((it) => it.startsWith("!")).map((it) => it.slice(1));
  return scope.some((it) => !it.startsWith("!") && matches(it)) && !excluded.some(matches);
}

/** A name that starts with + does not exist yet. */
const LAYOUTS = {
  conventional: ["package.json README.md", "src/a.js +src/new/b.js", "tests/a.test.js +tests/helper.js"],
  "lib and test": ["package.json scripts/x.js eslint.config.js", "lib/a.js bin/cli.js", "test/a.js +test/b.js"],
  "one file": ["package.json", "index.js +more.js +src/a.js", "test.js"],
  "beside the code": ["package.json", "src/a.ts", "src/a.test.ts src/b/__tests__/b.ts +src/c.spec.tsx"],
  "Python at the root": ["setup.py docs/conf.py", "shop/__init__.py +shop/cart.py", "tests/test_a.py conftest.py"],
  "Python with inner tests": ["pyproject.toml", "src/shop/__init__.py", "src/shop/tests/test_a.py"],
  "Go at the root": ["go.mod", "main.go store/db.go +cart/cart.go", "main_test.go +cart/a_test.go +store/testdata/a"],
  "Go without tests": ["go.mod", "main.go", "+main_test.go"],
  Rust: ["Cargo.toml", "src/lib.rs", "+tests/it.rs"],
  Ruby: ["Gemfile", "lib/a.rb", "spec/a_spec.rb spec/spec_helper.rb"],
  Maven: ["pom.xml", "src/main/java/A.java", "src/test/java/ATest.java"],
  monorepo: [
    "package.json packages/a/package.json packages/b/package.json",
    "packages/a/src/a.ts packages/b/lib/b.js +packages/c/src/c.ts",
    "packages/a/test/a.ts +packages/b/test/b.js",
  ],
  "many folders": [
    "pyproject.toml",
    [..."abcdefghijkl"].map((it) => `${it}/x.py`).join(" "),
    [..."abcdefghijkl"].map((it) => `${it}/tests/x.py`).join(" "),
  ],
  empty: ["", "+src/a.js +main.go", "+tests/a.js +main_test.go"],
};
const PARTS = ["types", "utils", "shared", "api", "services", "components", "pages"];
const CONVENTIONAL = [
  "src/",
  "tests/",
  "tests/unit/",
  "tests/e2e/",
  "migrations/",
  "prisma/",
  ...PARTS.flatMap((it) => [`src/${it}/`, `tests/${it}/`]),
];

describe.each(Object.entries(LAYOUTS))("%s", (_, lists) => {
  const listed = lists.map((list) => list.split(" ").filter(Boolean));
  const files = listed.flat().filter((file) => !file.startsWith("+"));
  const [others, code, tests] = listed.map((list) => list.map((file) => file.replace("+", "")));
  const covered = (...owns) => [...others, ...code, ...tests].filter((file) => covers(mapScope(owns, files), file));

  test("src/ is the code, tests/ the tests, and together they are both", () => {
    expect(covered("src/")).toEqual(code);
    expect(covered("tests/")).toEqual(tests);
    expect(covered("src/", "tests/")).toEqual([...code, ...tests]);
  });

  test("conventional scopes stay short and share no pattern", () => {
    const scopes = CONVENTIONAL.map((scope) => mapScope([scope], files));
    for (const scope of scopes) expect(scope.length).toSatisfy((length) => length > 0 && length <= 10);
    const patterns = scopes.flat();
    expect(patterns.filter((it, index) => patterns.indexOf(it) !== index)).toEqual([]);
  });
});

test.each([
  ["src/api/", "src/a.js", "src/api/"],
  ["src/api/", "lib/a.js", "lib/api/"],
  ["src/api/", "src/routes/a.js", "src/routes/ src/api/"],
  ["src/api/", "src/shop/__init__.py", "src/shop/api/"],
  ["src/api/", "go.mod main.go", "api/"],
  ["src/api/", "pages/api/a.ts components/a.tsx", "pages/api/"],
  ["src/api/", "packages/api/package.json packages/api/src/a.ts tests/api/a.ts", "packages/api/"],
  ["src/types/", "pages/a.tsx components/a.tsx", "types/"],
  ["src/utils/", "src/components/utils/a.ts", "src/utils/"],
  ["migrations/", "shop/migrations/1.py", "shop/migrations/"],
  ["migrations/", "db/migrate/1.rb", "db/migrate/ migrations/"],
  ["tests/unit/", "test/a.js", "test/unit/"],
  ["tests/e2e/", "e2e/a.spec.ts test/a.js", "e2e/"],
  ["!src/api/", "lib/a.js", "!lib/api/"],
  ["docs/", "lib/a.js", "docs/"],
  ["src/*.css", "lib/a.js", "src/*.css"],
])("%s among %s is %s", (scope, files, expected) => {
  expect(mapScope([scope], files.split(" "))).toEqual(expected.split(" "));
});

test("unit tests go beside the code where the project keeps them there", () => {
  const go = mapScope(["tests/unit/"], ["go.mod", "main.go", "a/a.go", "b/b.go"]);
  expect(["main_test.go", "b/b_test.go", "b/b.go", "tests/e2e/a_test.go"].map((file) => covers(go, file))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});
