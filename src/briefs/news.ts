import { getTask } from "../core/lookup.ts";
import type { Message } from "../core/member.ts";
import type { State } from "../core/state.ts";
import type { Feedback } from "../core/task.ts";
import { paragraphs, plain, quote, tagged } from "./quote.ts";
import { squadReport } from "./squad-report.ts";

export function feedbackText({ title, detail, advice }: Feedback): string {
  return paragraphs(
    `## Sent back: ${plain(title)}`,
    detail.trim() && quote("the gate", detail.trim()),
    `${plain(advice)} Then report again.`,
  );
}

export function mailText(state: State, mail: Message[]): string {
  const bodyOf = ({ text, completes }: Message): string =>
    completes ? squadReport(state, getTask(state, completes)) : text;
  return mail.map((message) => tagged("message", { id: message.id, from: message.from }, bodyOf(message))).join("\n");
}
