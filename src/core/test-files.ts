import picomatch from "picomatch";

/** Where tests, and the fixtures and snapshots that they read, are kept. A bare `spec/` often holds documents. */
export const TEST_GLOBS: string[] = [
  "**/{test,tests,Tests,__tests__,__mocks__,__snapshots__,testdata,e2e,cypress}/**",
  "**/*.{test,spec,e2e-spec,cy}.{js,jsx,cjs,mjs,ts,tsx,cts,mts}",
  "**/*_{test,spec}.{go,py,rs,rb,js,ts,exs,dart,c,cc,cpp,sh}",
  "**/{test_*.py,conftest.py,tests.py,tests.rs,test.{js,cjs,mjs,ts}}",
];

const matches = picomatch(TEST_GLOBS, { dot: true });

/** `path` is relative to the repository's root. */
export function isTestFile(path: string): boolean {
  return matches(path);
}
