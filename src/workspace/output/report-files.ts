import { lstat, readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { MAXIMUM } from "../../core/plan.ts";

const REPORT_FOLDER = /report|result|junit|^(build|target|out|output|coverage|artifacts|nextest|tmp)$/i;
const DEEPEST = 4;

/** Call it before a command runs. What it returns then gives the text of each XML file that the command wrote. */
export async function watchReports(cwd: string, command: string): Promise<() => AsyncGenerator<string>> {
  const named = new Set(command.split(/[\s='"]/).flatMap((word) => (word.endsWith(".xml") ? word.split("/") : [])));
  const before = new Map(await Array.fromAsync(findXml(cwd, named, 0)));
  return async function* () {
    for await (const [file, changed] of findXml(cwd, named, 0)) {
      if (before.get(file) !== changed) yield await readFile(file, "utf8").catch(() => "");
    }
  };
}

/** Searches only where reports are usually put, to stay quick in a large project. Links are not followed. */
async function* findXml(folder: string, named: Set<string>, depth: number): AsyncGenerator<[string, number]> {
  const holdsReports = depth > 0 && /report|result|nextest/i.test(path.basename(folder));
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const file = path.join(folder, entry.name);
    if (entry.isFile() && entry.name.endsWith(".xml")) {
      const stats = await lstat(file).catch(() => undefined);
      if (stats && stats.size <= MAXIMUM.fileBytes) yield [file, stats.ctimeMs];
    } else if (entry.isDirectory() && depth < DEEPEST) {
      if (holdsReports || named.has(entry.name) || REPORT_FOLDER.test(entry.name))
        yield* findXml(file, named, depth + 1);
    }
  }
}
