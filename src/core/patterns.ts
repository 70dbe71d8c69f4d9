const GLOB = /[*?[\]{}]/;

/** `./src/api/`, `src/api` and `src/api/**` are one scope, and "" is the whole repository. */
function normalPattern(pattern: string): string {
  return pattern
    .trim()
    .replace(/^(\.?\/)+/, "")
    .replace(/(^|\/)\*\*(\/\*)?$/, "")
    .replace(/\/+$|^\.$/, "");
}

export function included(owns: string[]): string[] {
  return owns.filter((pattern) => !pattern.startsWith("!")).map(normalPattern);
}

export function excluded(owns: string[]): string[] {
  return owns.filter((pattern) => pattern.startsWith("!")).map((pattern) => normalPattern(pattern.slice(1)));
}

export function isGlob(pattern: string): boolean {
  return GLOB.test(pattern);
}

/** The folders of a pattern before its first wildcard. */
export function rootOf(pattern: string): string {
  const parts = pattern.split("/");
  const wild = parts.findIndex(isGlob);
  return wild < 0 ? pattern : parts.slice(0, wild).join("/");
}

export function scopeRoots(owns: string[]): Set<string> {
  return new Set(included(owns).map(rootOf));
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}
