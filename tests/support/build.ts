import { execFileSync } from "node:child_process";

/** Tests of the command run the build, as users do. */
export default function build() {
  execFileSync("node_modules/.bin/tsc", ["--noCheck"], { stdio: "inherit" });
  const env = { ...process.env, NODE_ENV: "production" };
  execFileSync("node_modules/.bin/vite", ["build", "web"], { stdio: "inherit", env });
}
