import { refuse } from "../core/refusal.ts";

const LONGEST = 64;
const FILLER = new Set(["a", "an", "the", "to", "of", "for", "with", "and", "in", "on", "that", "please"]);

/** Why `name` is not safe as a ref, a path and a shell word, with the remedy. */
export function nameProblem(name: string): string | undefined {
  if (name.length <= LONGEST && /^[a-z0-9][\w-]*(\.[\w-]+)*$/i.test(name) && !/\.lock$/i.test(name)) return undefined;
  return `"${name}" cannot be a name. Use up to ${LONGEST} letters, digits and dashes, such as "${slugOf(name) || "team"}".`;
}

/** The first few words that matter, as a safe name. Empty for text without Latin letters or digits. */
export function slugOf(text: string): string {
  const plain = text
    .slice(0, 500)
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .toLowerCase();
  const words = plain.match(/[a-z0-9]+/g) ?? [];
  const telling = words.filter((word) => !FILLER.has(word));
  return (telling.length > 0 ? telling : words).slice(0, 4).join("-").slice(0, 40).replace(/-$/, "");
}

/** The name that the user gave, or one made from the goal. */
export function teamName(given: string | undefined, goal: string): string {
  if (given === undefined) return slugOf(goal) || "team";
  const problem = nameProblem(given);
  return problem ? refuse(`--name: ${problem}`) : given;
}
