description: Stories, an accessible design that you approve, and its reviewed implementation.
lead: true
modes:
  component:
    deliverable: component-spec.md
    subject: the component, with its variants and how it fits into its parents
  page:
    deliverable: page-spec.md
    subject: the page, with the data that it needs and the ways in and out
  redesign:
    deliverable: redesign-spec.md
    subject: the redesign, with what fails today, what must stay, and how present users find their way
interview:
  role: interviewer
  do: >-
    Find out who will use this, on which devices, for what task, and which look it must keep. Go on until {minScore} of
    your six tests pass.
context:
  Documents: >-
    The team's documents are in docs/teams/design-{slug}/. If your scope names a Markdown file, write your work there.
    Begin a file under tasks/ with the frontmatter `task`, `title`, `owner`, `team` and `date`, and the final document
    with `artifact`, `team`, `type` and `date`. The team is design-{slug}, its type design, and the date {date}.
members:
  - { name: product-owner, role: analyst, purpose: "What users need, and what is out of scope." }
  - { name: designer, role: designer }
  - { name: user-advocate, role: critic, purpose: Speaks for newcomers and for people with disabilities. }
  - { name: frontend, role: engineer }
tasks:
  - id: stories
    member: product-owner
    do: Write the user stories in order of value, each with criteria that can be seen on screen.
    owns: ["docs/teams/design-{slug}/tasks/01-stories.md"]
  - id: draft
    member: designer
    do: Specify {subject}.
    after: [stories]
    owns: ["docs/teams/design-{slug}/tasks/02-draft.md"]
  - id: accessibility
    member: user-advocate
    do: >-
      Walk through each story in the design as a newcomer, by keyboard alone, and with a screen reader. Say what must
      change.
    after: [stories, draft]
    owns: ["docs/teams/design-{slug}/tasks/03-accessibility.md"]
    skills: [accessible-ui]
  - id: feedback
    ask: feedback
    do: Is this the design to build? Say what to change before the code is written.
    after: [draft, accessibility]
  - id: compile
    member: designer
    do: Compile the final spec, with the stories' criteria, the accessibility changes and the user's decisions.
    after: [accessibility, feedback]
    owns: ["docs/teams/design-{slug}/{deliverable}"]
  - id: build
    member: frontend
    do: Build the design as specified, in every state.
    after: [compile]
    skills: [accessible-ui]
    review:
      - { role: code-reviewer, focus: "Faithfulness to the spec's states, words and components." }
      - { role: qa-engineer, if: [ui], focus: "The keyboard, focus, labels and narrow screens." }
      - { role: qa-reviewer, stage: 2, focus: Accept or refuse each user story by its criteria. }
  - id: close
    do: Index the team's documents.
    after: [build]
    records:
      - status-note
      - kind: team-index
        folder: docs/teams/design-{slug}
        type: design
        mode: "{mode}"
        deliverable: "{deliverable}"
