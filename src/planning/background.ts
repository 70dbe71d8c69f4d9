import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import type { Plan } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { isInside, readText } from "../formats/files.ts";
import { LEARNINGS_FILE } from "../formats/notes/learnings.ts";
import { readCommitted } from "../workspace/checkout.ts";
import type { Setting } from "./draft.ts";

/** Every brief pays for these. */
const LEARNINGS_CHARACTERS = 12_000;

const MANIFESTS = `A source file that other files import, has over 50 lines of logic or has side effects starts with a comment of six fields: Purpose, Public API, Upstream dependencies, Downstream consumers, Failure modes, Performance. Tests, generated files and one-off scripts need none.
Authors: add or update it in each such file that you change.
Reviewers: a missing one is Minor, a stale one is Major, and a stale one on a correctness or security path is Critical.`;

/** What every brief of any team gets from the flags and the project. */
export async function background({ request, checkout, config }: Setting): Promise<Plan["context"]> {
  const given = (flag: string, file: string | undefined): string | undefined =>
    file &&
    (readText(path.resolve(request.cwd, file))?.trim() ||
      refuse(`${flag}: ${file} is missing or empty. Check the path.`));
  const learnings = checkout.files.includes(LEARNINGS_FILE)
    ? await readCommitted(checkout.root, checkout.head, LEARNINGS_FILE)
    : undefined;
  const paths = request.paths?.map((each) => `- ${fromRoot(each, request.cwd, checkout.root)}`).join("\n");
  return Object.entries({
    [`The approved spec (${request.spec})`]: given("--spec", request.spec),
    [`The approved plan (${request.plan})`]: given("--plan", request.plan),
    "Look only at these paths, in full, whether or not they changed": paths,
    [`Learnings from earlier work (${LEARNINGS_FILE})`]: learnings && newest(learnings.trim()),
    "Module manifests": config.moduleManifests ? MANIFESTS : undefined,
  }).flatMap(([title, text]) => (text ? { title, text } : []));
}

function fromRoot(file: string, cwd: string, root: string): string {
  const full = path.resolve(cwd, file);
  if (!existsSync(full)) refuse(`${file} does not exist. Name a file or folder of the project.`);
  const relative = path.relative(root, realpathSync(full)) || ".";
  return isInside(relative)
    ? relative
    : refuse(`${file} is outside the project's files. Name a file or folder in ${root}.`);
}

/** The file only grows, so its end is the newest. */
function newest(learnings: string): string {
  if (learnings.length <= LEARNINGS_CHARACTERS) return learnings;
  const end = learnings.slice(-LEARNINGS_CHARACTERS);
  return `(Older entries are in the file.)\n${end.slice(end.indexOf("\n## ") + 1)}`;
}
