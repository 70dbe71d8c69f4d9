import { refuse } from "../core/refusal.ts";
import { badLine, isNone, type Line, messageLines, oneLine, readLine, verdict } from "./squad-text.ts";

export interface CompletionReport {
  task: string;
  status: "COMPLETE" | "PARTIAL";
  /** What is unfinished, and why. A PARTIAL report has one. */
  explanation?: string;
  summary: string;
  artifacts: string[];
  agents: { name: string; did: string }[];
  issues: string[];
  recommendations: string[];
}

const TITLE = "COMPLETION REPORT";
const FIELDS = ["task", "status", "summary", "artifacts", "agents used", "issues", "recommendations"];

/** A field's own line, then the lines under it. */
type Field = [Line, ...Line[]];

export function readCompletionReport(text: string): CompletionReport {
  const fields = splitFields(messageLines(text, TITLE, FIELDS));
  const field = (name: string): Field =>
    fields.get(name.toLowerCase()) ??
    refuse(`The ${TITLE} has no "${name}:" line. Add it, with "None" if it is empty.`);
  const list = (name: string): string[] => items(field(name)).filter((item) => !isNone(item));
  const filled = (name: string): string => prose(field(name)) || badLine(field(name)[0], `fill in the ${name}.`);

  const task = filled("Task");
  const status = verdict(filled("Status"), /^(?:completed?|partial(?:ly completed?)?)(?![a-z])/i);
  if (!status) badLine(field("Status")[0], 'write "Status: COMPLETE" or "Status: PARTIAL -- what is unfinished".');
  const partial = status.word.startsWith("partial");
  if (partial && !status.reason) badLine(field("Status")[0], 'say what is unfinished: "Status: PARTIAL -- …".');
  return {
    task,
    status: partial ? "PARTIAL" : "COMPLETE",
    ...(status.reason && { explanation: status.reason }),
    summary: filled("Summary"),
    artifacts: list("Artifacts"),
    agents: list("Agents Used").map(readAgent),
    issues: list("Issues"),
    recommendations: list("Recommendations"),
  };
}

export function writeCompletionReport(report: CompletionReport): string {
  const list = (name: string, entries: string[]): string =>
    [`${name}:`, ...(entries.length > 0 ? entries : ["None"]).map((entry) => `- ${literal(entry, true)}`)].join("\n");
  const status = report.explanation ? `${report.status} -- ${oneLine(report.explanation)}` : report.status;
  return `${[
    `${TITLE}\n${"=".repeat(TITLE.length)}\nTask: ${oneLine(report.task)}\nStatus: ${status}`,
    `Summary:\n${literal(report.summary, false)}`,
    list("Artifacts", report.artifacts),
    list(
      "Agents Used",
      report.agents.map(({ name, did }) => `${name}: ${did}`),
    ),
    list("Issues", report.issues),
    list("Recommendations", report.recommendations),
  ].join("\n\n")}\n`;
}

function splitFields(lines: Line[]): Map<string, Field> {
  const fields = new Map<string, Field>();
  // "- Issues: …" is an item, unless the report's fields are themselves a list.
  const fieldsListed = lines[0]?.listed;
  let current: Line[] = [];
  let filled = false;
  for (const line of lines) {
    const afterword = current.at(-1)?.text === "" && line.text !== "" && !line.listed && !line.indented;
    if (fields.size === FIELDS.length && filled && (line.fence || afterword)) break;
    if (FIELDS.includes(line.label) && (!line.listed || (fieldsListed && !line.indented))) {
      if (fields.has(line.label)) badLine(line, "this field is given twice. Keep one.");
      const field: Field = [line];
      fields.set(line.label, field);
      current = field;
      filled = Boolean(line.value);
    } else {
      current.push(line);
      filled ||= line.text !== "";
    }
  }
  return fields;
}

function prose([head, ...lines]: Field): string {
  return oneLine([head.value ?? "", ...lines.map(plain)].join(" "));
}

function items([head, ...lines]: Field): string[] {
  const found = head.value ? [head.value] : [];
  const anyListed = lines.some((line) => line.listed);
  for (const line of lines.filter(({ text }) => text !== "")) {
    const wrapped = !line.listed && (anyListed || line.indented) && found.length > 0;
    found.push(wrapped ? `${found.pop()} ${plain(line)}` : plain(line));
  }
  return found;
}

function readAgent(item: string): { name: string; did: string } {
  const cut = /:(?:\*\*)?(?: |$)| (?:--?|[–—→]|->) /.exec(item);
  const name = item.slice(0, cut?.index).replace(/[*`]/g, "");
  return { name, did: cut ? item.slice(cut.index + cut[0].length) : "" };
}

/** A backslash keeps text that looks like a field or a marker from being read as one. */
function literal(text: string, inList: boolean): string {
  const flat = oneLine(text);
  const line = readLine(inList ? `- ${flat}` : flat, 0);
  const misread = line.text !== flat || flat.startsWith("\\") || (!inList && FIELDS.includes(line.label));
  return misread ? `\\${flat}` : flat;
}

function plain(line: Line): string {
  return line.text.replace(/^\\/, "");
}
