import { type KeyboardEvent, type ReactNode, useState } from "react";
import { Problem } from "./panel.tsx";

interface Acting {
  busy: boolean;
  /** Says why the last action was refused. */
  problem: ReactNode;
  act(action: () => Promise<unknown>): void;
}

export function useAction(): Acting {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  function act(action: () => Promise<unknown>): void {
    if (busy) return;
    setBusy(true);
    setProblem(undefined);
    action()
      .catch((error: Error) => setProblem(error.message))
      .finally(() => setBusy(false));
  }
  return { busy, problem: <Problem text={problem} />, act };
}

interface ButtonProps {
  onClick(): void;
  primary?: boolean;
  disabled?: boolean;
  children: ReactNode;
}

export function Button({ primary, ...props }: ButtonProps): ReactNode {
  return <button type="button" className={primary ? "button primary" : "button"} {...props} />;
}

interface WordsProps {
  hint: string;
  value: string;
  onChange(value: string): void;
  onEnter?(): void;
}

/** Enter sends, and Shift+Enter starts a new line. */
export function Words({ hint, value, onChange, onEnter }: WordsProps): ReactNode {
  function onKeyDown(event: KeyboardEvent): void {
    if (!onEnter || event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (value.trim()) onEnter();
  }
  return (
    <textarea
      rows={1}
      aria-label={hint}
      placeholder={hint}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      onKeyDown={onKeyDown}
    />
  );
}
