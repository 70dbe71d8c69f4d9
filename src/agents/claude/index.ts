import { existsSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { refuse } from "../../core/refusal.ts";
import { type Driver, promptFor, type Seat, type Session, type Turn, type TurnEnd } from "../driver.ts";
import { finishingTime } from "../own-tools.ts";
import { systemPromptFor } from "../system-prompt.ts";
import { openChannel } from "./channel.ts";
import { launchOf, memberArguments, savedConversation } from "./launch.ts";
import { type Login, loginFor } from "./login.ts";
import { Meter } from "./meter.ts";
import type { Account, Greeting, Question } from "./protocol.ts";
import { renewLogin } from "./renew-login.ts";
import { Run, type RunEnd } from "./run.ts";
import { answerMcp, SERVER, TEAM_PREFIX } from "./team-tools.ts";

/** The user's own Claude Code, through its stream-json interface. */
export const claude: Driver = { start };

/** Earlier versions expand `@file` and `/command` in a teammate's message. */
const OLDEST = "2.1.248";

/** In seconds, and as long as a timer can be: `permit` may wait for the user. */
const PERMIT_TIMEOUT = 2_000_000;

const HOOKS = {
  PreToolUse: [
    { matcher: `^(?!${TEAM_PREFIX})`, hookCallbackIds: ["permit"], timeout: PERMIT_TIMEOUT, onFailure: "block" },
  ],
  PostToolBatch: [{ hookCallbackIds: ["mail"] }],
  SessionStart: [{ matcher: "compact", hookCallbackIds: ["brief"] }],
};

async function start(seat: Seat, signal: AbortSignal): Promise<Session> {
  signal.throwIfAborted();
  const login = loginFor(seat);
  const resume = savedConversation(seat.stateDir);
  const running = seat.sandbox.launch(launchOf(seat, login, memberArguments(seat, login, resume)));
  const channel = openChannel(running, { hear: (output) => run?.hear(output), answer });
  let run: Run | undefined;
  let death: string | undefined;
  let isNew = !resume;
  let isClosing = false;
  /** What an interrupt took out of Claude Code's queue. */
  let unread: string[] = [];
  void channel.ended.then((lastWords) => {
    death = lastWords;
    run?.crash(lastWords);
  });

  async function answer(question: Question): Promise<unknown> {
    if (question.subtype === "mcp_message") {
      const { method, params } = question.message;
      const id = params?._meta?.["claudecode/toolUseId"];
      if (method === "tools/call") run?.beginTeamCall(id);
      return answerMcp(seat.teamTools, question.message, () => id && run?.endAfter(id));
    }
    if (run && question.subtype === "hook_callback") return run.hook(question.input);
    // The hook has asked `permit` already.
    if (run && question.subtype === "can_use_tool") return { behavior: "allow", updatedInput: question.input };
    throw new Error("Nobody can answer this. End your turn.");
  }

  async function handshake(): Promise<Account> {
    const { account, claude_code_version: version = "0" } = await channel.request<Greeting>({
      subtype: "initialize",
      systemPrompt: [systemPromptFor(seat, existsSync(path.join(seat.cwd, "CLAUDE.md")) ? [] : ["AGENTS.md"])],
      systemPromptSnapshot: false,
      sdkMcpServers: [SERVER],
      hooks: HOOKS,
    });
    if (version.localeCompare(OLDEST, "en", { numeric: true }) < 0) {
      refuse(`Ropeteam needs Claude Code ${OLDEST} or later. Run "claude update".`);
    }
    if (account.apiProvider === "firstParty" && account.tokenSource === "none" && !account.apiKeySource) {
      refuse(await loginStatus(seat, login));
    }
    return account;
  }

  const abandon = (): Promise<boolean> => running.stop(0);
  signal.addEventListener("abort", abandon);
  const account = await handshake()
    .catch(async (error) => {
      await abandon();
      throw signal.aborted ? signal.reason : error;
    })
    .finally(() => signal.removeEventListener("abort", abandon));
  const meter = new Meter(channel, !!account.subscriptionType || account.tokenSource === "CLAUDE_CODE_OAUTH_TOKEN");
  if (resume) await meter.skipEarlierCost();

  async function prompt(turn: Turn, content: string): Promise<RunEnd> {
    unread.push(content);
    if (turn.signal.aborted || isClosing) return { kind: "interrupted" };
    if (death) return { kind: "crashed", error: death };
    const started = new Run(channel, meter, turn);
    const interrupt = (): Promise<void> => started.stop({ kind: "interrupted" });
    run = started;
    turn.signal.addEventListener("abort", interrupt);
    started.say(unread.join("\n\n"));
    const end = await started.ended;
    turn.signal.removeEventListener("abort", interrupt);
    run = undefined;
    unread = [...started.unread.values()];
    return end;
  }

  return {
    async turn(turn): Promise<TurnEnd> {
      let next: string | undefined = promptFor(turn, isNew);
      isNew = false;
      while (next) {
        let end = await prompt(turn, next);
        if (end.kind === "unauthorised" && account.subscriptionType) {
          await renewLogin(seat, login, turn.signal);
          end = await prompt(turn, "Continue your task.");
        }
        if (end.kind === "unauthorised") return { kind: "crashed", error: `${end.error}. ${LOG_IN}` };
        if (end.kind !== "ended") return end;
        next = turn.signal.aborted ? undefined : await turn.mailbox.take();
      }
      return { kind: "ended" };
    },

    async close(graceMs) {
      isClosing = true;
      let forced = false;
      const timer = setTimeout(() => {
        forced = true;
        void running.stop(0);
      }, graceMs);
      const patience = setTimeout(() => run?.stop({ kind: "interrupted" }), finishingTime(graceMs));
      run?.windDown();
      await run?.ended;
      clearTimeout(patience);
      running.child.stdin.end();
      await running.exited;
      clearTimeout(timer);
      return forced;
    },
  };
}

const LOG_IN = 'Log in with "claude auth login", or check ANTHROPIC_API_KEY.';

async function loginStatus(seat: Seat, login: Login): Promise<string> {
  const { child } = seat.sandbox.launch(launchOf(seat, login, ["--setting-sources=", "auth", "status", "--text"]));
  child.stdin.end();
  const output = await Promise.all([text(child.stdout), text(child.stderr)]);
  return `Claude Code: ${output.join("").trim()}`;
}
