import type { ReactNode } from "react";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with one
const COLOURS = /\u001b\[[\d;]*[A-Za-z]/g;

/** What a program printed. */
export function Output({ text }: { text: string }): ReactNode {
  return <pre className="output">{text.replace(COLOURS, "").trimEnd() || "No output."}</pre>;
}

export function Fold(props: { summary: ReactNode; open?: boolean; children: ReactNode }): ReactNode {
  return (
    <details className="fold" open={props.open}>
      <summary className="line">{props.summary}</summary>
      {props.children}
    </details>
  );
}
