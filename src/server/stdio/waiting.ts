import { z } from "zod";
import { paragraphs, quote } from "../../briefs/quote.ts";
import type { Step } from "../../core/events.ts";
import { USER } from "../../core/member.ts";
import { type Question, usersQuestions } from "../../core/questions.ts";
import type { State } from "../../core/state.ts";
import { changesOf } from "../../team/changes.ts";
import type { Follower } from "../../team/follow.ts";
import { operate } from "../../team/operate.ts";
import { readState } from "../../team/read.ts";
import { progressOf } from "../../views/progress.ts";
import { viewOf } from "../../views/team.ts";
import type { Acquaintance } from "./connection.ts";
import { endTurn, mayAnswer, seatedLead } from "./leading.ts";
import { dialogLines, questionText, statusText, turnText } from "./texts.ts";
import { type Call, type ClientTool, type Dialog, teamName, tool } from "./tool.ts";

/** Claude Code gives up only on a call that shows no progress. Codex gives up after 300 s, and many others after 60. */
const PATIENCE_SECONDS: Record<string, number> = { "claude-code": 6 * 3600, "codex-mcp-client": 280 };
const USUAL_PATIENCE_SECONDS = 50;
const HEARTBEAT_MS = 15_000;

export const waitForTeam: ClientTool = tool({
  description:
    "End your turn as lead, and block until the team ends or needs a decision. It also takes up a team that was started earlier.",
  input: z.object({ team: teamName }),
  async run({ team }, call) {
    const known = call.connection.team(team);
    const answered = await recordReply(known, call);
    if (answered) return answered;
    await endTurn(known);
    return (
      (await nextNews(known, call)) ?? "The team has not ended, and needs nothing from you. Call wait_for_team again."
    );
  },
});

/** Gives nothing if the client would give up on the call before there is news. */
async function nextNews(known: Acquaintance, call: Call): Promise<string | Dialog | undefined> {
  const seconds = call.connection.settings.waitLimit ?? PATIENCE_SECONDS[call.client] ?? USUAL_PATIENCE_SECONDS;
  const timeout = AbortSignal.timeout(Math.round(seconds * 1000));
  const began = Date.now();
  let latest = "Waiting for the team.";
  const heartbeat = setInterval(() => call.progress(latest), HEARTBEAT_MS);
  function onStep({ at, events }: Step, state: State): void {
    if (at < began) return;
    for (const { subject, text } of events.flatMap((event) => progressOf(event, state) ?? [])) {
      latest = `${subject}: ${text}`;
      call.progress(latest);
    }
  }
  try {
    for await (const team of changesOf(known.folder, { signal: AbortSignal.any([call.signal, timeout]), onStep })) {
      const news = newsOf(team, known, call);
      if (news) return news;
    }
  } catch (error) {
    if (error !== timeout.reason) throw error;
  } finally {
    clearInterval(heartbeat);
  }
  return undefined;
}

/** What the client must hear of, if anything. */
function newsOf({ state, conducted }: Follower, known: Acquaintance, call: Call): string | Dialog | undefined {
  const question = usersQuestions(state).find(({ id }) => known.passedOn.get(id) !== false);
  if (question) {
    const { id, text } = question;
    const { lines, fits } = dialogLines(text);
    if (call.hasDialogs && (fits || known.passedOn.has(id)))
      return { id, typed: true, message: [`Team ${state.plan.team} asks:`, ...lines].join("\n") };
    return passOn(state, question, known, call, call.hasDialogs);
  }
  if (!conducted) {
    const view = viewOf(state, false);
    const resume = view.status === "waiting" && "It is at rest. Once the user has answered, call resume_team.";
    return paragraphs(statusText(view, view.status === "complete" && view.branch !== null), resume);
  }
  const lead = seatedLead(state);
  if (!lead?.turn || state.rest) return undefined;
  const text = turnText(state, lead, !known.briefed);
  known.briefed = true;
  known.turn = lead.turn.job;
  return text;
}

/** Takes what the user did with a dialog. It reached the server past the model, so it is the user's own word. */
async function recordReply(known: Acquaintance, call: Call): Promise<string | undefined> {
  const state = readState(known.folder);
  const question = usersQuestions(state).find(({ id }) => call.reply(id));
  const reply = question && call.reply(question.id);
  if (!question || !reply) return undefined;
  if (!reply.accepted || !reply.text.trim()) return passOn(state, question, known, call, false);
  await operate(known.folder, "answer", { question: question.id, text: reply.text });
  const exchange = `${quote("the team", question.text)}\n${quote(USER, reply.text)}`;
  return `The user has answered ${question.id}, and the team has it:\n${exchange}\nCall wait_for_team.`;
}

function passOn(state: State, question: Question, known: Acquaintance, call: Call, dialogFollows: boolean): string {
  known.passedOn.set(question.id, dialogFollows);
  const allowed = seatedLead(state) !== undefined && mayAnswer(call.connection.settings, question);
  return questionText(state.plan.team, question, dialogFollows ? "dialog" : allowed ? "client" : "terminal");
}
