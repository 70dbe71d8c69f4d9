const ENTRIES = 80;

/** The repository as deep as a short list allows: files, and folders for what lies deeper. */
export function outlineOf(files: string[]): string[] {
  const at = (depth: number): string[] => [
    ...new Set(
      files
        .map((file) => file.split("/"))
        .map((parts) => parts.slice(0, depth).join("/") + (parts.length > depth ? "/" : "")),
    ),
  ];
  return [3, 2].map(at).find(({ length }) => length <= ENTRIES) ?? at(1).slice(0, ENTRIES);
}
