import { type ReactNode, useState } from "react";

export function Panel(props: { title: ReactNode; aside?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section className="panel">
      <header className="line">
        <h2 className="grow">{props.title}</h2>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <p className="empty">{children}</p>;
}

export function Problem({ text }: { text: string | undefined }): ReactNode {
  return (
    text && (
      <p className="notice bad" role="alert">
        {text}
      </p>
    )
  );
}

export function Stat(props: { label: string; value: ReactNode; tone?: string; children?: ReactNode }): ReactNode {
  return (
    <div className={`stat ${props.tone ?? ""}`}>
      <span className="muted">{props.label}</span>
      <strong>{props.value}</strong>
      {props.children}
    </div>
  );
}

/** The first items, and a button for more. A page stays quick because it never holds thousands of rows unasked. */
export function usePage<Item>(items: Item[], size = 100): [shown: Item[], more: ReactNode] {
  const [limit, setLimit] = useState(size);
  const more = items.length > limit && (
    <button type="button" className="more" onClick={() => setLimit(2 * limit)}>
      Show more ({(items.length - limit).toLocaleString("en")} left)
    </button>
  );
  return [items.slice(0, limit), more];
}

/** Headings that start with `>` are of numbers, and are set to the right. */
export function Table({ columns, children }: { columns: string[]; children: ReactNode }): ReactNode {
  return (
    <div className="sideways">
      <table className="table">
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} className={column.startsWith(">") ? "number" : undefined}>
                {column.replace(/^>/, "")}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Facts with no value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          Boolean(value) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
