import { createHash } from "node:crypto";
import { paragraphs } from "../briefs/quote.ts";
import type { Desk } from "../conductor/desk.ts";
import { refuse } from "../core/refusal.ts";
import type { State } from "../core/state.ts";
import type { Casting } from "../executor/executor.ts";
import type { Machine } from "../executor/machine.ts";
import { playersOf } from "../team/machine.ts";
import { VERSION } from "../version.ts";
import { extrasOf, skillFiles, usesLfs } from "./depot.ts";
import type { Homes } from "./homes.ts";
import type { ToConductor } from "./protocol.ts";
import type { Posting } from "./remote.ts";

const MOVED = `You were moved to another machine. Your files are as they were last saved, which may be a few seconds before you stopped; ignored files and your own commits did not come along. See what is there with git status before you go on.`;

export interface Office {
  state: State;
  desk: Desk;
  machine: Machine;
  homes: Homes;
  /** Members whose work was taken from one worker to another since their last turn. */
  moved: Set<string>;
}

/** Opens the members' desk to one worker. Its tokens are its shift's alone, so none of them acts after that. */
export function openDesk({ state, desk, machine, homes, moved }: Office, { link, shift }: Posting): void {
  const skills = new Set<string>();
  const listeners = new Map<string, () => void>();
  const atHome = <Cast extends Casting>(casting: Cast): Cast => {
    for (const folder of casting.readable) skills.add(folder);
    return { ...casting, conversation: `${casting.conversation}@${homes.get(casting.member)?.stay}` };
  };
  link.closed.addEventListener("abort", () => {
    for (const stop of listeners.values()) stop();
  });
  link.serve({
    async briefing() {
      const { team, root, repos, limits, sandbox } = state.plan;
      const lfs = await Promise.all(repos.map(({ name }) => usesLfs(machine.site(name).store)));
      return {
        version: VERSION,
        id: createHash("sha256").update(`${root} ${team} ${state.startedAt}`).digest("hex").slice(0, 16),
        plan: { team, root, repos, limits, sandbox },
        hidden: machine.hidden,
        players: playersOf(state),
        lfs: lfs.includes(true),
      };
    },
    casting: async (member) => atHome(await desk.casting(member, shift)),
    async openTurn(job) {
      const orders = await desk.openTurn(job, shift);
      return orders && atHome({ ...orders, news: paragraphs(moved.delete(orders.member) && MOVED, orders.news) });
    },
    call: (token, tool, input) => desk.call(token, tool, input),
    takeMail: (token) => desk.takeMail(token),
    brief: (token) => desk.brief(token),
    permit: (token, request) => desk.permit(token, request),
    observe: (token, activity) => desk.observe(token, activity),
    listen(token, on) {
      listeners.get(token)?.();
      listeners.delete(token);
      const tell = (): void => link.tell("mail", token);
      if (on) listeners.set(token, desk.onMail(token, tell));
    },
    skill: (folder) => (skills.has(folder) ? skillFiles(folder) : refuse(`${folder} is not a member's skill.`)),
    extras: (repo, commits) => extrasOf(machine.site(repo).store, commits),
  } satisfies Partial<ToConductor>);
}
