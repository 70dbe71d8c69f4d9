import fs from "node:fs";

/** Every live process. `key` stays different when the system reuses an id. */
export function listProcesses() {
  return fs.readdirSync("/proc").flatMap((name) => {
    const stat = Number(name) ? quietly(() => fs.readFileSync(`/proc/${name}/stat`, "latin1")) : "";
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return stat && fields[0] !== "Z"
      ? [{ pid: Number(name), parent: Number(fields[1]), key: `${name} ${fields[19]}` }]
      : [];
  });
}

export function descendants(pid, all = listProcesses()) {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendants(child.pid, all)]);
}

export function commandOf(pid) {
  return quietly(() => fs.readFileSync(`/proc/${pid}/cmdline`, "utf8")).replaceAll("\0", " ");
}

export function worksIn(folder, pid) {
  return quietly(() => fs.readlinkSync(`/proc/${pid}/cwd`)).startsWith(`${folder}/`);
}

/** The process may have ended since it was listed. */
export function quietly(act) {
  try {
    return act();
  } catch {
    return "";
  }
}
