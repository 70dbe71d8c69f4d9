import { getMember } from "../../core/lookup.ts";
import { findTeam } from "../../team/folders.ts";
import { summarizeTeams } from "../../team/list.ts";
import { readState, readTeam } from "../../team/read.ts";
import { here, painter, print, printJson, progressPrinter, table, transcriptText } from "../../text/output.ts";
import { summaryText } from "../../text/summary.ts";
import { duration, playerName } from "../../views/words.ts";

interface Flags {
  json?: boolean;
}

const paint = painter(process.stdout);

export async function status(
  team: string | undefined,
  flags: Flags & { markdown?: boolean; note?: boolean },
): Promise<void> {
  const folder = findTeam(here(), team);
  if (flags.note) {
    const [{ statusNote }, { statusOf }] = await Promise.all([
      import("../../formats/notes/status-note.ts"),
      import("../../records/facts.ts"),
    ]);
    return print(statusNote(statusOf(readState(folder))));
  }
  const view = readTeam(folder);
  if (flags.json) printJson(view);
  else if (flags.markdown)
    print(view.decisionRecord?.trimEnd() ?? (await import("../../views/receipt.ts")).receiptOf(view));
  else process.stdout.write(`${summaryText(view, paint)}\n`);
}

export async function list(flags: Flags): Promise<void> {
  const teams = summarizeTeams(here());
  if (flags.json) return printJson(teams);
  if (teams.length === 0) return print('This project has no teams. Start one with: ropeteam run "<goal>"');
  process.stdout.write(
    `${table(
      paint,
      teams.map(({ team, status, tasks, cost, goal }) => [
        ["bold", team],
        status,
        tasks,
        cost,
        ["dim", goal.slice(0, 70)],
      ]),
    )}\n`,
  );
}

export async function log(team: string | undefined, member: string | undefined, flags: Flags): Promise<void> {
  const folder = findTeam(here(), team);
  if (member === undefined) return void readState(folder, flags.json ? printJson : progressPrinter(process.stdout));
  const { readTranscript } = await import("../../team/transcripts.ts");
  const { entries } = await readTranscript(folder, getMember(readState(folder), member).name);
  for (const entry of entries) {
    if (flags.json) printJson(entry);
    else process.stdout.write(transcriptText(paint, entry));
  }
}

export async function cost(team: string | undefined, flags: Flags): Promise<void> {
  const { members, spend, cost, limits, team: name } = readTeam(findTeam(here(), team));
  if (flags.json)
    return printJson({
      team: name,
      cost,
      spend,
      limits,
      members: members.map(({ name, role, agent, model, spend, cost }) => ({ name, role, agent, model, spend, cost })),
    });
  const row = (who: string, player: string, used: typeof spend, price: string): string[] => [
    who,
    player,
    String(used.turns),
    used.tokens > 0 || used.turns === 0 ? used.tokens.toLocaleString("en") : "unknown",
    duration(used.seconds),
    price,
  ];
  const header = ["Member", "Agent", "Turns", "Tokens", "Time", "Cost"].map((title): ["bold", string] => [
    "bold",
    title,
  ]);
  const rows = members.map((member) => row(member.name, playerName(member), member.spend, member.cost));
  process.stdout.write(`${table(paint, [header, ...rows, row("Total", "", spend, `${cost} of $${limits.usd}`)])}\n`);
}
