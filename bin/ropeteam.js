#!/usr/bin/env node
// Plain JavaScript that old versions of Node can parse, so that they get this message and not a stack trace.
const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 22 || (major === 22 && minor < 19)) {
  const words = process.argv
    .slice(1)
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`));
  console.error(
    `Ropeteam needs Node 22.19 or later, and this is ${process.version}. Upgrade Node, or run:\n\n  npx --yes --package=node@24 -- node ${words.join(" ")}\n`,
  );
  process.exit(2);
}
const { createRequire, enableCompileCache } = process.getBuiltinModule("node:module");
enableCompileCache();
// scripts/bundle.ts says why these have a bundle of their own.
const QUICK = ["tool", "status", "list", "log", "cost", "send", "answer", "add", "stop", "seat"];
if (QUICK.includes(process.argv[2])) createRequire(import.meta.url)("../dist/quick/main.cjs");
else import("../dist/cli/main.js");
