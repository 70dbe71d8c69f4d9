import { stringify } from "yaml";
import { oneLine } from "../squad-text.ts";
import { bullets, cell, inline, page, paragraphs, withLineEnds } from "./markdown.ts";

export const TEAM_INDEX_FILE = "docs/teams/README.md";

export interface TeamDocs {
  /** The name of its folder in `docs/teams/`. */
  team: string;
  type: string;
  mode?: string;
  topic: string;
  /** YYYY-MM-DD. */
  date: string;
  status: string;
  teammates: { name: string; role: string }[];
  summary: string;
  /** The main document, from the team's folder. */
  deliverable: string;
  /** Other documents, from the team's folder. */
  artifacts: string[];
  /** The team whose work this one took up, and the types of team that could follow. */
  pipeline?: { from?: string; to?: string[] };
}

export interface TaskArtifact {
  /** Its place in the team's tasks, from 1. */
  number: number;
  title: string;
  owner: string;
  team: string;
  date: string;
  /** The member's own Markdown. It comes last in the file, so it is kept as written. */
  text: string;
}

export function teamReadme(docs: TeamDocs): string {
  const { team, type, mode = null, topic, date, status, teammates } = docs;
  const pipeline = { from: docs.pipeline?.from ?? null, to: docs.pipeline?.to ?? [] };
  return page(
    frontmatter({ team, type, mode, topic, date, status, teammates: teammates.length, pipeline }),
    `# ${inline(topic)}`,
    paragraphs(docs.summary),
    `## Teammates\n\n${bullets(teammates.map(({ name, role }) => `${name} (${role})`))}`,
    `## Artifacts\n\n${[docs.deliverable, ...docs.artifacts].map((path) => `- ${link(path, path)}`).join("\n")}`,
  );
}

/** `path` is from the team's folder. */
export function taskArtifact({ number, title, owner, team, date, text }: TaskArtifact): { path: string; text: string } {
  const slug = (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["task"]).slice(0, 6).join("-").slice(0, 48);
  return {
    path: `tasks/${String(number).padStart(2, "0")}-${slug}.md`,
    text: page(frontmatter({ task: number, title, owner, team, date }), `# ${inline(title)}`, text.trim()),
  };
}

const COLUMNS = ["Team", "Type", "Mode", "Topic", "Date", "Status", "Primary Artifact"];

/** Puts the team's row at the end of the index's table, or in place of the row that it has. All else stays. */
export function appendTeamIndex(
  existing: string | undefined,
  docs: Pick<TeamDocs, "team" | "type" | "mode" | "topic" | "date" | "status" | "deliverable">,
): string {
  const text = existing?.trim() ? existing : "# Teams\n";
  const name = link(docs.team, `${docs.team}/`);
  const cells = [docs.type, docs.mode ?? "—", docs.topic, docs.date, docs.status].map(cell);
  const entry = row([name, ...cells, link(docs.deliverable, `${docs.team}/${docs.deliverable}`)]);
  const table = /^\uFEFF?\|[ \t]*Team[ \t]*\|[ \t]*Type[ \t]*\|.*(?:\r?\n\|.*)*/im.exec(text);
  if (!table) {
    const lines = [row(COLUMNS), row(COLUMNS.map(() => "---")), entry].join("\n");
    return text + withLineEnds(`${text.endsWith("\n") ? "" : "\n"}\n${lines}\n`, text);
  }
  const rows = table[0].split(/\r?\n/);
  const own = rows.findIndex((line) => line.startsWith(`| ${name} `));
  rows[own < 0 ? rows.length : own] = entry;
  return text.slice(0, table.index) + withLineEnds(rows.join("\n"), text) + text.slice(table.index + table[0].length);
}

function row(cells: string[]): string {
  return `| ${cells.join(" | ")} |`;
}

function link(label: string, path: string): string {
  const target = path.toWellFormed().split("/").map(encodeURIComponent).join("/");
  return `[${cell(label)}](${target.replaceAll("(", "%28").replaceAll(")", "%29")})`;
}

function frontmatter(fields: Record<string, unknown>): string {
  const flat = (_: unknown, value: unknown): unknown => (typeof value === "string" ? oneLine(value) : value);
  return `---\n${stringify(fields, flat, { lineWidth: 0 })}---`;
}
