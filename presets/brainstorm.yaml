description: Ideas generated apart, then clustered. The ones that you pick are developed and ranked.
lead: true
interview:
  role: interviewer
  do: >-
    Find out what problem the ideas must solve, what has been tried, and which limits are really fixed. Go on until
    {minScore} of your six tests pass.
context:
  Documents: >-
    The team's documents are in docs/teams/brainstorm-{slug}/. If your scope names a Markdown file, write your work
    there. Begin a file under tasks/ with the frontmatter `task`, `title`, `owner`, `team` and `date`, and the final
    document with `artifact`, `team`, `type` and `date`. The team is brainstorm-{slug}, its type brainstorm, and the
    date {date}.
members:
  - { name: facilitator, role: analyst, purpose: Organises the ideas and favours none. }
  - { name: visionary, role: ideator, purpose: What would be best if effort were no object. }
  - { name: realist, role: ideator, purpose: What can be done soon with what exists. }
tasks:
  # These land no file, so neither member can come across the other's list.
  - id: ideas-visionary
    member: visionary
    do: Generate eight to ten ideas, on your own.
    writes: nothing
  - id: ideas-realist
    member: realist
    do: Generate eight to ten ideas, on your own.
    writes: nothing
  - id: clusters
    member: facilitator
    do: >-
      Number every idea and group them by the way that they attack the problem. Merge twins, keep the odd ones, and list
      the groups in your summary.
    after: [ideas-visionary, ideas-realist]
    owns: ["docs/teams/brainstorm-{slug}/tasks/01-clusters.md"]
  - id: feedback
    ask: feedback
    do: Which ideas or groups should be developed? Add any of your own.
    after: [clusters]
  - id: expand
    member: visionary
    do: Develop the chosen ideas into their strongest form.
    after: [clusters, feedback]
    owns: ["docs/teams/brainstorm-{slug}/tasks/02-expand.md"]
  - id: ground
    member: realist
    do: Develop the chosen ideas into first steps, with their effort and obstacles.
    after: [clusters, feedback]
    owns: ["docs/teams/brainstorm-{slug}/tasks/03-ground.md"]
  - id: compile
    member: facilitator
    do: >-
      Compile the result: the developed ideas ranked by value, effort and confidence, the first experiment for the top
      three, and the other ideas in a list.
    after: [expand, ground]
    owns: ["docs/teams/brainstorm-{slug}/brainstorm-output.md"]
  - id: close
    do: Index the team's documents.
    after: [compile]
    checks: []
    records:
      - status-note
      - kind: team-index
        folder: docs/teams/brainstorm-{slug}
        type: brainstorm
        deliverable: brainstorm-output.md
