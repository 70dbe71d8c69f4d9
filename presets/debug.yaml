description: Three investigators test rival explanations of a bug, and propose a fix.
lead: true
context:
  Documents: >-
    The team's documents are in docs/teams/debug-{slug}/. If your scope names a Markdown file, write your work there.
    Begin a file under tasks/ with the frontmatter `task`, `title`, `owner`, `team` and `date`, and the final document
    with `artifact`, `team`, `type` and `date`. The team is debug-{slug}, its type debug, and the date {date}.
members:
  - { name: analyst, role: analyst, purpose: Frames the hypotheses and weighs the evidence. }
  - { name: first, role: debugger, purpose: Tests hypothesis 1. }
  - { name: second, role: debugger, purpose: Tests hypothesis 2. }
  - { name: contrarian, role: debugger, purpose: "Tests hypothesis 3, and doubts whatever the others agree on." }
tasks:
  - id: hypotheses
    member: analyst
    do: >-
      Give three numbered explanations of the bug that exclude each other, each with an observation that would disprove
      it. The third must question something that the bug report takes for granted.
    owns: ["docs/teams/debug-{slug}/tasks/01-hypotheses.md"]
  - id: confirm
    ask: feedback
    do: Are these the right three hypotheses? Say if you can already rule one out.
    after: [hypotheses]
  - id: test-1
    member: first
    do: Try to disprove hypothesis 1 by experiment. Ruling it out is as useful as confirming it.
    after: [hypotheses, confirm]
  - id: test-2
    member: second
    do: Try to disprove hypothesis 2 by experiment. Ruling it out is as useful as confirming it.
    after: [hypotheses, confirm]
  - id: test-3
    member: contrarian
    do: Try to disprove hypothesis 3 by experiment. Ruling it out is as useful as confirming it.
    after: [hypotheses, confirm]
  - id: challenge
    member: contrarian
    do: >-
      Attack the explanation that now leads. Run an experiment on which it and its best rival predict different results.
    after: [test-1, test-2, test-3]
  - id: cause
    member: analyst
    do: >-
      Record each investigator's evidence, and name the root cause and how sure it is. Say so if a symptom is still
      unexplained.
    after: [test-1, test-2, test-3, challenge]
    owns: ["docs/teams/debug-{slug}/tasks/02-cause.md"]
  - id: feedback
    ask: feedback
    do: Does this root cause fit what you have seen? Is there anything that a fix must not change?
    after: [cause]
  - id: compile
    member: analyst
    do: >-
      Compile the root cause analysis: the symptom, reproduction, chain of causes, what was ruled out, and the proposed
      fix with its regression test and risks.
    after: [feedback]
    owns: ["docs/teams/debug-{slug}/root-cause-analysis.md"]
  - id: close
    do: Index the team's documents.
    after: [compile]
    checks: []
    records:
      - status-note
      - kind: team-index
        folder: docs/teams/debug-{slug}
        type: debug
        deliverable: root-cause-analysis.md
