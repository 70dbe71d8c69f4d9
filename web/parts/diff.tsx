// biome-ignore-all lint/suspicious/noArrayIndexKey: a patch's lines and tokens have no identity but their place
import { memo, type ReactNode, useMemo, useState } from "react";
import type { ChangedFile } from "../../src/server/web/protocol.ts";
import { address, useFetched } from "../lib/api.ts";
import { count, shortCommit } from "../lib/format.ts";
import { parsePatch } from "../lib/patch.ts";
import { Empty, Panel, Problem, usePage } from "./panel.tsx";

const OPEN_AT_FIRST = { files: 8, lines: 400 };
const SIGNS = { added: "+", removed: "−", same: "", hunk: "" };

interface Range {
  team: string;
  repo: number;
  from: string;
  to: string;
}

function diffAddress({ team, repo, from, to }: Range, file = ""): string {
  return address([team, "diff"], { repo: String(repo), from, to, file });
}

export const Diff = memo(({ title, ...range }: Range & { title: string }): ReactNode => {
  const { value: files, problem } = useFetched<ChangedFile[]>(diffAddress(range));
  const [shown, more] = usePage(files ?? []);
  const aside = (
    <span className="muted">
      {files && `${count(files.length, "file")} · `}
      <code>{`${shortCommit(range.from)}..${shortCommit(range.to)}`}</code>
    </span>
  );
  return (
    <Panel title={title} aside={aside}>
      <Problem text={problem} />
      {files?.length === 0 && <Empty>No file has changed.</Empty>}
      {shown.map((file, n) => (
        <FileDiff key={file.path} file={file} url={diffAddress(range, file.path)} early={n < OPEN_AT_FIRST.files} />
      ))}
      {more}
    </Panel>
  );
});

function FileDiff({ file, url, early }: { file: ChangedFile; url: string; early: boolean }): ReactNode {
  const { path, added, removed = 0 } = file;
  const [open, setOpen] = useState(early && added !== undefined && added + removed <= OPEN_AT_FIRST.lines);
  return (
    <details className="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="line">
        <code className="grow clip">{path}</code>
        {added === undefined ? (
          <span className="muted">binary</span>
        ) : (
          <code>
            <span className="good tinted">+{added}</span> <span className="bad tinted">−{removed}</span>
          </code>
        )}
      </summary>
      {open && <Patch url={url} path={path} />}
    </details>
  );
}

function Patch({ url, path }: { url: string; path: string }): ReactNode {
  const { value = "", problem } = useFetched<string>(url);
  const lines = useMemo(() => parsePatch(value, path), [value, path]);
  const [shown, more] = usePage(lines, 1000);
  return (
    <div className="patch">
      <Problem text={problem} />
      {shown.map(({ kind, before, after, tokens }, n) => (
        <div key={n} className={kind}>
          <i className="wide-only">{before}</i>
          <i>{after}</i>
          <i>{SIGNS[kind]}</i>
          <code>
            {tokens.map(({ text, style }, place) => (
              <span key={place} className={style}>
                {text}
              </span>
            ))}
          </code>
        </div>
      ))}
      {more}
    </div>
  );
}
