import { type ReactNode, useState } from "react";
import { operate } from "../lib/api.ts";
import { formOf } from "../lib/choices.ts";
import { link } from "../lib/route.ts";
import type { Team } from "../lib/team.ts";
import { Button, useAction, Words } from "./action.tsx";
import { Icon } from "./status.tsx";

export function QuestionCard({ team, question }: { team: Team; question: Team["questions"][number] }): ReactNode {
  const [typed, setTyped] = useState("");
  const { busy, problem, act } = useAction();
  const { id, task, member } = question;
  const { title, hint, choices } = formOf(team, question);
  const words = typed.trim();
  const answer = (...parts: string[]): void =>
    act(() => operate(team.team, "answer", { question: id, text: parts.filter(Boolean).join(". ") }));
  return (
    <article className="card" aria-label={`Question ${id}`}>
      <div className="line wrap">
        <Icon status="needs you" />
        <h3 className="grow">{title}</h3>
        {task && <a href={link(team.team, "tasks", task)}>{task}</a>}
        {member && <a href={link(team.team, "members", member)}>@{member}</a>}
        <span className="muted">{id}</span>
      </div>
      <p className="prose tall">{question.text}</p>
      <div className="controls">
        <Words hint={hint} value={typed} onChange={setTyped} onEnter={() => answer(words)} />
        <Button primary={choices.length === 0} disabled={busy || !words} onClick={() => answer(words)}>
          Answer
        </Button>
        {choices.map((choice, n) => (
          <Button
            key={choice.label}
            primary={n === 0 && question.kind !== "split"}
            disabled={busy || (choice.needsWords && !words)}
            onClick={() => answer(choice.answer, words)}
          >
            {choice.label}
          </Button>
        ))}
      </div>
      {problem}
    </article>
  );
}
