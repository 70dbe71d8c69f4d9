import { bullets, inline, page, paragraphs } from "./markdown.ts";

export interface DecisionRecord {
  topic: string;
  /** YYYY-MM-DD. */
  date: string;
  participants: string[];
  outcome: "consensus" | "majority" | "split";
  /** After a split, the user's answer, if there is one yet. */
  choice?: string;
  /** The final arguments of those who chose it. */
  rationale: Stance[];
  /** Everyone else's. After an unanswered split, everyone's. */
  dissent: Stance[];
  confidence: "High" | "Medium" | "Low";
  /** Conditions under which to decide again. */
  wouldChange: string[];
}

export interface Stance {
  member: string;
  /** Null for a debater who deferred. */
  choice: string | null;
  argument: string;
}

const HOW = { consensus: "Chosen by consensus.", majority: "Chosen by majority.", split: "Chosen by the user." };

export function decisionRecord(record: DecisionRecord): string {
  const { choice, outcome } = record;
  const decision = choice === undefined ? "Escalated to user — no consensus" : `${inline(choice)}\n\n${HOW[outcome]}`;
  return page(
    `## Debate: ${inline(record.topic)}\nDate: ${record.date}\nParticipants: ${inline(record.participants.join(", "))}`,
    `### Decision\n${decision}`,
    `### Rationale\n${stances(record.rationale)}`,
    `### Dissenting Views\n${stances(record.dissent)}`,
    `### Confidence\n${record.confidence}`,
    `### What Would Change This Decision\n${bullets(record.wouldChange)}`,
  );
}

function stances(all: Stance[]): string {
  const shown = all.map(
    ({ member, choice, argument }) =>
      `**${inline(member)}** (${inline(choice ?? "deferred")}):\n${paragraphs(argument)}`,
  );
  return shown.join("\n\n") || "None";
}
