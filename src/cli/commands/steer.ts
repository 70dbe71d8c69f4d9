import { refuse } from "../../core/refusal.ts";
import { findTeam, type TeamFolder } from "../../team/folders.ts";
import { isLocked } from "../../team/lock.ts";
import { leaveSeat, operate, stopTeam, takeSeat } from "../../team/operate.ts";
import { readTeam } from "../../team/read.ts";
import { here, print, printJson } from "../../text/output.ts";

function confirmDone(folder: TeamFolder, team: string, reply: string): void {
  print(isLocked(folder) ? reply : `${reply}\nThe team is not running. To go on: ropeteam resume ${team}`);
}

export async function answer(team: string, question: string, words: string[]): Promise<void> {
  const folder = findTeam(here(), team);
  confirmDone(folder, team, await operate(folder, "answer", { question, text: words.join(" ") }));
}

export async function send(team: string, to: string, words: string[]): Promise<void> {
  const folder = findTeam(here(), team);
  confirmDone(folder, team, await operate(folder, "send_message", { to, text: words.join(" ") }));
}

interface AddFlags {
  id?: string;
  role?: string;
  member?: string;
  after?: string[];
  owns?: string[];
  review?: string[];
  planFirst?: boolean;
  agent?: string;
  model?: string;
}

export async function add(team: string, task: string | undefined, { agent, model, ...flags }: AddFlags): Promise<void> {
  const folder = findTeam(here(), team);
  const { member, role = "engineer" } = flags;
  const replies: string[] = [];
  if (task === undefined || agent || model) {
    const name =
      member ??
      (task === undefined ? flags.role : undefined) ??
      refuse("Give a task, or name the new member with --member.");
    replies.push(await operate(folder, "spawn_member", JSON.parse(JSON.stringify({ name, role, agent, model }))));
  }
  if (task !== undefined) {
    const id = flags.id ?? `added-${readTeam(folder).tasks.length + 1}`;
    replies.push(await operate(folder, "add_tasks", { tasks: [{ ...flags, id, do: task }] }));
  }
  confirmDone(folder, team, replies.join("\n"));
}

export async function stop(team: string | undefined, member: string | undefined): Promise<void> {
  const folder = findTeam(here(), team);
  if (member !== undefined) return print(await operate(folder, "wind_down", { member }));
  const stopped = await stopTeam(folder);
  const { team: name, status } = readTeam(folder);
  print(
    stopped
      ? `Team ${name} has stopped. To go on: ropeteam resume ${name}`
      : `Team ${name} is not running: it is ${status}.`,
  );
}

export async function seat(
  team: string,
  member: string | undefined,
  flags: { done?: boolean; json?: boolean },
): Promise<number> {
  const folder = findTeam(here(), team);
  if (flags.done) {
    await leaveSeat(folder, member ?? refuse("Say whose turn is done: ropeteam seat <team> <member> --done"));
    print(`Your turn is over. To wait for the next: ropeteam seat ${team} ${member}`);
    return 0;
  }
  const open = await takeSeat(folder, member);
  if (!open) {
    print(`There are no more turns: the team is ${readTeam(folder).status}.`);
    return 1;
  }
  const { member: name, role, workspace, text } = open;
  if (flags.json) printJson({ member: name, role, workspace, text });
  else {
    const next = `ropeteam seat ${team} ${name}`;
    print(
      `${text}\n\n## Your seat\nYou are ${name}. Work in: ${workspace}\nA report ends your turn; then wait for the next with: ${next}\nTo end a turn without a report: ${next} --done`,
    );
  }
  return 0;
}
