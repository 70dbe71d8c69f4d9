import picomatch from "picomatch";

const JS = "js,jsx,cjs,mjs,ts,tsx,cts,mts";

/** Where tests, and the fixtures and snapshots that they read, are kept. A bare `spec/` often holds documents. */
export const TEST_GLOBS: string[] = [
  "**/{test,tests,Tests,__tests__,__mocks__,__snapshots__,testdata,e2e,cypress}/**",
  `**/*{.test,-test,.test-d,.spec,.e2e-spec,.cy}.{${JS}}`,
  `**/*_{test,spec}.{go,py,rs,rb,${JS},exs,dart,c,cc,cpp,sh}`,
  `**/{test_*.py,conftest.py,tests.py,tests.rs,*.phpt,test.{${JS}}}`,
  `**/spec/**/{*.rb,*[sS]pec.{${JS}}}`,
];

/** Names that a runner picks up or loads, but that ordinary source has too. */
const DOUBTFUL_GLOBS = [
  `**/{test-*,spec,*[sS]pec}.{${JS}}`,
  `**/spec/**/*.{${JS}}`,
  "**/test*.py",
  "**/{Test*,*Test,*Tests,*TestCase,*IT}.{java,kt,groovy,scala,php}",
];
const TEST_CODE =
  /^[ \t]*(await )?(describe|it|test|suite|expect|beforeEach)(\.\w+)*\(|["'](node:test|ava|vitest)["']|\bTestCase\b|\bdef test|@\w*Test\b|\borg\.junit\b|\bfunction test/m;

const matches = picomatch(TEST_GLOBS, { dot: true });
const isDoubtful = picomatch(DOUBTFUL_GLOBS, { dot: true });

/** By name alone, as scopes need it. `path` is relative to the repository's root. */
export function isTestFile(path: string): boolean {
  return matches(path);
}

/** Also reads a file whose name leaves it open, such as `test-data.js`. */
export async function holdsTests(path: string, read: () => Promise<string>): Promise<boolean> {
  if (!isDoubtful(path)) return isTestFile(path);
  const text = await read();
  // A script that exports nothing is there to be run.
  const isScript = /\.[cm]?[jt]sx?$/.test(path) && !/\bexports?\b/.test(text);
  return isTestFile(path) || isScript || TEST_CODE.test(text);
}
