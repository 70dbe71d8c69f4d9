import { memo, type ReactNode } from "react";
import type { TranscriptEntry } from "../../src/team/transcripts.ts";
import { address, useLive } from "../lib/api.ts";
import { clockTime } from "../lib/format.ts";
import { Fold, Output } from "./output.tsx";
import { Empty, Problem, usePage } from "./panel.tsx";
import { Icon } from "./status.tsx";

type Ended = Extract<TranscriptEntry, { kind: "tool-ended" }>;
type Block = Exclude<TranscriptEntry, Ended> & { n: number; ended?: Ended };

const BLOCKS_KEPT = 5000;

/** Joins streamed text, and each tool call with its result. */
function withEntries(before: Block[] | undefined, entries: TranscriptEntry[]): Block[] {
  const blocks = before?.slice(-BLOCKS_KEPT) ?? [];
  for (const entry of entries) {
    const last = blocks.at(-1);
    if (entry.kind === "tool-ended") {
      const at = blocks.findLastIndex((block) => block.kind === "tool-started" && block.id === entry.id);
      if (blocks[at]) blocks[at] = { ...blocks[at], ended: entry };
    } else if (entry.kind === "text" && last?.kind === "text")
      blocks[blocks.length - 1] = { ...last, text: last.text + entry.text };
    else blocks.push({ ...entry, n: (last?.n ?? 0) + 1 });
  }
  return blocks;
}

const Said = memo(({ block }: { block: Block }): ReactNode => {
  if (block.kind === "text") return <p className="prose">{block.text.trim()}</p>;
  const time = <time className="muted">{clockTime(block.at)}</time>;
  if (block.kind === "prompt") {
    // A brief is long, and says what the task's page says. The feedback and messages after it are shown open.
    const [start = "", ...news] = block.text.split(/^(?=<message |## Sent back)/m);
    const task = /^# (Task .*)/m.exec(start)?.[1];
    const part = (title: string, text: string, open: boolean): ReactNode => (
      <Fold
        open={open}
        summary={
          <>
            <b className="grow clip">{title}</b>
            {time}
          </>
        }
      >
        <Output text={text} />
      </Fold>
    );
    const rest = task ? news.join("") : block.text;
    return (
      <>
        {task && part(task, start, false)}
        {rest && part("Received", rest, true)}
      </>
    );
  }
  const { tool, detail, ended } = block;
  const summary = (
    <>
      <Icon status={!ended ? "running" : ended.failed ? "failed" : "completed"} />
      <b>{tool}</b>
      <code className="grow clip muted">{detail}</code>
      {time}
    </>
  );
  return (
    <Fold summary={summary}>
      <Output text={[detail, ended?.output].filter(Boolean).join("\n\n")} />
    </Fold>
  );
});

export function Conversation({ team, member }: { team: string; member: string }): ReactNode {
  const { value: blocks, problem } = useLive(address([team, "conversation"], { member }), withEntries);
  const [latest, more] = usePage(blocks?.toReversed() ?? [], 200);
  return (
    <div className="conversation" role="log" aria-label={`Conversation of ${member}`}>
      <div className="stack">
        {more}
        {blocks?.length === 0 && <Empty>{member} has not said anything yet.</Empty>}
        {latest.toReversed().map((block) => (
          <Said key={block.n} block={block} />
        ))}
        <Problem text={problem} />
      </div>
    </div>
  );
}
