description: A survey, a deep dive where you point it, a challenge and a recommendation.
lead: true
modes:
  evaluation:
    deliverable: evaluation-report.md
    subject: the options that could meet the need, keeping what exists included
    contents: the criteria, a comparison table, one recommendation and the cost of adopting it
  landscape:
    deliverable: landscape-report.md
    subject: the kinds of approach in this field, and who leads each
    contents: a map of the field, how mature each approach is, the gaps and what to watch
  risk:
    deliverable: risk-assessment.md
    subject: the ways in which this could go wrong
    contents: risks ranked by likelihood and harm, each with an early sign, a mitigation and what remains
interview:
  role: interviewer
  do: >-
    Find out which decision this research serves, what is already ruled out, and what would settle it. Go on until
    {minScore} of your six tests pass.
context:
  Documents: >-
    The team's documents are in docs/teams/research-{mode}-{slug}/. If your scope names a Markdown file, write your
    work there. Begin a file under tasks/ with the frontmatter `task`, `title`, `owner`, `team` and `date`, and the
    final document with `artifact`, `team`, `type` and `date`. The team is research-{mode}-{slug}, its type research,
    and the date {date}.
members:
  - { name: explorer, role: researcher, purpose: Finds the candidates and the facts. }
  - { name: analyst, role: analyst, purpose: Compares them and recommends. }
  - { name: critic, role: critic }
tasks:
  - id: survey
    member: explorer
    do: Survey {subject}. Go wide, with a few sourced lines on each, and propose a shortlist.
    owns: ["docs/teams/research-{mode}-{slug}/tasks/01-survey.md"]
  - id: criteria
    member: analyst
    do: >-
      From the project's needs, set the criteria to judge by, before any candidate is known. Separate musts from wishes.
    owns: ["docs/teams/research-{mode}-{slug}/tasks/02-criteria.md"]
  - id: feedback
    ask: feedback
    do: Which items deserve the deep dive, and are these the right criteria?
    after: [survey, criteria]
  - id: deep-dive
    member: analyst
    do: Study the chosen items against the criteria, trying them where you can, and draw a first conclusion.
    after: [survey, feedback]
    owns: ["docs/teams/research-{mode}-{slug}/tasks/03-deep-dive.md"]
  - id: challenge
    member: critic
    do: Challenge the conclusion and the evidence under it.
    after: [deep-dive]
    owns: ["docs/teams/research-{mode}-{slug}/tasks/04-challenge.md"]
  - id: compile
    member: analyst
    do: >-
      Compile the report: {contents}. Answer each of the critic's objections.
    after: [challenge]
    owns: ["docs/teams/research-{mode}-{slug}/{deliverable}"]
  - id: close
    do: Index the team's documents.
    after: [compile]
    checks: []
    records:
      - status-note
      - kind: team-index
        folder: docs/teams/research-{mode}-{slug}
        type: research
        mode: "{mode}"
        deliverable: "{deliverable}"
