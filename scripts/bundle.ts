// Members and scripts call a few commands all the time, and loading their modules one by one took longer than running
// them. So those commands are built a second time from the same source, as CommonJS. bin/ropeteam.js picks the build.
import { readFileSync } from "node:fs";
import { build } from "rolldown";

const OTHER_COMMAND = /^\.\.?\/(?!exit|commands\/(look|steer|tool)\.ts)/;
const LIBRARY = /^(zod|yaml|picomatch)$/;

await build({
  input: "src/cli/main.ts",
  platform: "node",
  external: (id, importer = "") => LIBRARY.test(id) || (importer.endsWith("/cli/program.ts") && OTHER_COMMAND.test(id)),
  treeshake: { moduleSideEffects: (id) => id.endsWith("/cli/main.ts") },
  output: {
    dir: "dist/quick",
    cleanDir: true,
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name].cjs",
    dynamicImportInCjs: false,
    postBanner: ({ name }) =>
      name === "program" ? `/* Includes commander.\n${readFileSync("node_modules/commander/LICENSE", "utf8")}*/` : "",
  },
});
