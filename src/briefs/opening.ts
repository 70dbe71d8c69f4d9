import { workOf } from "../core/lookup.ts";
import type { Member } from "../core/member.ts";
import type { State } from "../core/state.ts";
import { briefFor } from "./brief.ts";
import { feedbackText, mailText } from "./news.ts";
import { paragraphs } from "./quote.ts";

/** What the member's present turn opens with: its whole assignment, and what is new since its last turn. */
export function openingOf(state: State, member: Member): { brief: string; news: string } {
  const feedback = member.turn?.heard.feedback ? workOf(state, member)?.feedback : undefined;
  return {
    brief: briefFor(state, member, !feedback),
    news: paragraphs(feedback && feedbackText(feedback), mailText(state, member.turn?.mail ?? [])),
  };
}
