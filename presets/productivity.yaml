description: Finds what slows a workflow, and designs, tests and refines the remedies that you pick.
lead: true
interview:
  role: interviewer
  do: >-
    Find out which workflow hurts, who follows it and how often, and what cannot change. Go on until {minScore} of your
    six tests pass.
context:
  Documents: >-
    The team's documents are in docs/teams/productivity-{slug}/. If your scope names a Markdown file, write your work
    there. Begin a file under tasks/ with the frontmatter `task`, `title`, `owner`, `team` and `date`, and the final
    document with `artifact`, `team`, `type` and `date`. The team is productivity-{slug}, its type productivity, and
    the date {date}.
members:
  - { name: auditor, role: analyst, purpose: Measures where time goes. }
  - { name: workflow-architect, role: analyst, purpose: Designs the remedies. }
  - { name: analyst, role: critic, purpose: Asks whether each remedy repays its cost. }
  - { name: refiner, role: analyst, purpose: Makes the remedies ready to use. }
  - { name: compounder, role: analyst, purpose: Makes the gains last and build on each other. }
tasks:
  - id: audit
    member: auditor
    do: >-
      Trace the workflow through its scripts, CI and history, timing what you can. Score each bottleneck by minutes
      lost, how often, and ease of removal.
    owns: ["docs/teams/productivity-{slug}/tasks/01-audit.md"]
  - id: feedback
    ask: feedback
    do: Do these bottlenecks match your experience? Which should be tackled?
    after: [audit]
  - id: remedies
    member: workflow-architect
    do: Design a remedy for each chosen bottleneck. Try removing a step before automating it.
    after: [audit, feedback]
    owns: ["docs/teams/productivity-{slug}/tasks/02-remedies.md"]
  - id: payback
    member: analyst
    do: Set each remedy's saving against its cost to build, learn and maintain. Say which to drop.
    after: [remedies]
    owns: ["docs/teams/productivity-{slug}/tasks/03-payback.md"]
  - id: refine
    member: refiner
    do: >-
      Answer the objections, and turn each surviving remedy into exact steps, commands or config. Try them in a
      temporary folder.
    after: [payback]
    owns: ["docs/teams/productivity-{slug}/tasks/04-refine.md"]
  - id: compile
    member: compounder
    do: >-
      Compile the report: the baseline, the remedies in an order where each helps the next, the habit or check that
      keeps each in place, and what to measure in a month.
    after: [refine]
    owns: ["docs/teams/productivity-{slug}/productivity-report.md"]
  - id: close
    do: Index the team's documents.
    after: [compile]
    checks: []
    records:
      - status-note
      - kind: team-index
        folder: docs/teams/productivity-{slug}
        type: productivity
        deliverable: productivity-report.md
