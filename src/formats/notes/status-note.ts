import { bullets, inline, page, paragraphs } from "./markdown.ts";

const CHECKLIST = {
  membersStopped: "Every member has stopped",
  docsUpdated: "The documentation is up to date",
  noOrphanTodos: "The change leaves no orphan TODOs",
  checksPassed: "The checks pass",
  discoveredWorkRecorded: "Work found along the way is recorded",
  debtFixed: "The change's own debt is fixed",
};

export interface StatusNote {
  title: string;
  status: "in-progress" | "complete" | "blocked" | "handed-off";
  /** YYYY-MM-DD. */
  date: string;
  members: { name: string; model?: string }[];
  summary: string;
  openItems: string[];
  /** Such as `{ label: "Spec", value: "docs/team-up/specs/export.md" }`. */
  artifacts: { label: string; value: string }[];
  /** Given at closing. An item that nobody established is left out, and shows as not checked. */
  checklist?: Partial<Record<keyof typeof CHECKLIST, boolean>>;
}

export function statusNote(note: StatusNote): string {
  const { checklist } = note;
  const items = Object.entries(CHECKLIST).map(([key, text]) => {
    const held = checklist?.[key as keyof typeof CHECKLIST];
    return `- [${held ? "x" : " "}] ${text}${held === undefined ? " (not checked)" : ""}`;
  });
  return page(
    `# Team: ${inline(note.title)}\nStatus: ${note.status}\nDate: ${note.date}`,
    `## Team\n${bullets(note.members.map(({ name, model }) => (model ? `${name} (${model})` : name)))}`,
    `## Summary\n${paragraphs(note.summary)}`,
    ...(note.openItems.length > 0 ? [`## Open Items\n${bullets(note.openItems)}`] : []),
    `## Artifacts\n${bullets(note.artifacts.map(({ label, value }) => `${label}: ${value}`))}`,
    ...(checklist ? [`## Closing Checklist\n${items.join("\n")}`] : []),
  );
}
