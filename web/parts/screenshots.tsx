// biome-ignore-all lint/suspicious/noArrayIndexKey: the same picture may be taken twice
import type { ReactNode } from "react";
import type { TaskView } from "../../src/views/task.ts";
import { address } from "../lib/api.ts";
import { Panel, usePage } from "./panel.tsx";

export function Screenshots({ team, screenshots }: { team: string } & Pick<TaskView, "screenshots">): ReactNode {
  const [shown, more] = usePage(screenshots, 12);
  return (
    shown.length > 0 && (
      <Panel title="Screenshots">
        <div className="card gallery">
          {shown.map(({ file, caption, url, member, attempt }, n) => {
            const source = address([team, ...file.split("/")]);
            return (
              <figure key={n} className="two-lines">
                <a href={source} target="_blank" rel="noreferrer">
                  <img src={source} alt={caption} loading="lazy" />
                </a>
                <figcaption className="prose">{caption}</figcaption>
                <small className="clip">{`${member} · attempt ${attempt} · ${url}`}</small>
              </figure>
            );
          })}
        </div>
        {more}
      </Panel>
    )
  );
}
