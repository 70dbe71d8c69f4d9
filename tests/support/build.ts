import { execFileSync } from "node:child_process";

/** Tests of the command run the build, as users do. */
export default function build() {
  execFileSync("npm", ["run", "--silent", "build"], {
    stdio: "inherit",
    env: { ...process.env, NODE_ENV: "production" },
  });
}
