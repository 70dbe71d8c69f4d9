import { launchTracked, type Program } from "./launch.ts";
import type { Access, PathRule } from "./path-rules.ts";
import type { Running } from "./sandbox.ts";

const BASE = [
  "(version 1)",
  "(allow default)",
  "(deny file-write*)",
  '(allow file-write* (regex #"^/dev/(null|zero|ptmx|dtracehelper|stdout|stderr|fd/[0-9]+|ttys[0-9]+)$"))',
  "(deny signal)",
  "(allow signal (target same-sandbox))",
  // Each of these asks another program to act outside the sandbox.
  "(deny appleevent-send lsopen job-creation)",
];

/** A hidden path keeps its metadata, which programs need to reach a readable folder inside it. */
const RULES: Record<Access, (filter: string) => string> = {
  writable: (filter) => `(allow file-read-data file-write* network-outbound ${filter})`,
  readable: (filter) => `(allow file-read-data network-outbound ${filter}) (deny file-write* ${filter})`,
  hidden: (filter) => `(deny file-read-data file-write* network-outbound ${filter})`,
};

/** In a profile the last matching rule decides. Paths go in as parameters, so that they need no quoting. */
export function launchInSeatbelt(program: Program, rules: PathRule[]): Running {
  const profile = [...BASE, ...rules.map(({ access }, index) => RULES[access](`(subpath (param "P${index}"))`))];
  const parameters = rules.flatMap((rule, index) => ["-D", `P${index}=${rule.path}`]);
  // The shell exits 127 for a missing program, where sandbox-exec has a code of its own.
  const command = ["/bin/sh", "-c", 'exec "$@"', "sh", program.command, ...program.args];
  const args = [...parameters, "-p", profile.join("\n"), ...command];
  return launchTracked({ ...program, command: "/usr/bin/sandbox-exec", args });
}
