description: An outline that you steer, then a detailed, cross-reviewed plan.
lead: true
modes:
  roadmap:
    deliverable: roadmap.md
    author: strategist
    outline: the phases and the outcome of each
    facts: dependencies, capacity and what users need first
    contents: phases with outcomes, dependencies, exit criteria and what is put off
  spec:
    deliverable: spec.md
    author: architect
    outline: the components and the interfaces between them
    facts: the existing code, data and load that it must fit
    contents: requirements, interfaces, data, failure handling, tests and rollout
  adr:
    deliverable: adr.md
    author: architect
    outline: the decision to be made and its real options
    facts: what each option would cost in this codebase
    contents: context, the decision, alternatives, consequences and when to revisit it
  migration:
    deliverable: migration-plan.md
    author: architect
    outline: the stages from the present state to the target
    facts: every consumer, store and job that must move
    contents: stages, each with its check, its rollback and any point of no return
  bizcase:
    deliverable: business-case.md
    author: strategist
    outline: the problem and the options, doing nothing included
    facts: costs and benefits, as ranges with their sources
    contents: the request, options, payback, the assumptions that matter most and when to stop
  gtm:
    deliverable: gtm-plan.md
    author: strategist
    outline: the first audience, the positioning and the launch stages
    facts: buyers, competitors, channels and prices
    contents: audience, message, price, channels, timeline and measures
  okr:
    deliverable: okr-tree.md
    author: strategist
    outline: a few objectives and how they serve the goal
    facts: what can be measured, and today's values
    contents: objectives with key results that are outcomes, each with a baseline, target, owner and date
interview:
  role: interviewer
  do: >-
    Find out who will act on this {deliverable}, by when, with what means, and what is already decided. Go on until
    {minScore} of your six tests pass.
context:
  Documents: >-
    The team's documents are in docs/teams/plan-{mode}-{slug}/. If your scope names a Markdown file, write your work
    there. Begin a file under tasks/ with the frontmatter `task`, `title`, `owner`, `team` and `date`, and the final
    document with `artifact`, `team`, `type` and `date`. The team is plan-{mode}-{slug}, its type planning, and the
    date {date}.
members:
  - { name: "{author}", role: analyst, purpose: Shapes the plan and compiles it. }
  - { name: analyst, role: analyst, purpose: Supplies the facts that the plan rests on. }
  - { name: critic, role: critic, purpose: "Speaks for those who must carry the plan out, pay for it or live with it." }
tasks:
  - id: outline
    member: "{author}"
    do: Outline {outline}. Leave out detail, since the user will steer first.
    owns: ["docs/teams/plan-{mode}-{slug}/tasks/01-outline.md"]
  - id: facts
    member: analyst
    do: Establish {facts}.
    owns: ["docs/teams/plan-{mode}-{slug}/tasks/02-facts.md"]
  - id: feedback
    ask: feedback
    do: Is this the right outline? All the detailed work will follow it.
    after: [outline, facts]
  - id: detail
    member: "{author}"
    do: >-
      Work the outline out in full, with the facts and the user's direction: {contents}.
    after: [facts, feedback]
    owns: ["docs/teams/plan-{mode}-{slug}/tasks/03-detail.md"]
  - id: verify
    member: analyst
    do: Check the detailed plan's numbers, order and claims against the facts. List the corrections.
    after: [detail]
    owns: ["docs/teams/plan-{mode}-{slug}/tasks/04-verify.md"]
  - id: challenge
    member: critic
    do: Find where the detailed plan will fail in practice.
    after: [detail]
    owns: ["docs/teams/plan-{mode}-{slug}/tasks/05-challenge.md"]
  - id: compile
    member: "{author}"
    do: >-
      Compile the final document: {contents}. Settle each correction and objection.
    after: [verify, challenge]
    owns: ["docs/teams/plan-{mode}-{slug}/{deliverable}"]
  - id: close
    do: Index the team's documents.
    after: [compile]
    checks: []
    records:
      - status-note
      - kind: team-index
        folder: docs/teams/plan-{mode}-{slug}
        type: planning
        mode: "{mode}"
        deliverable: "{deliverable}"
