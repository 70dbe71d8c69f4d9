description: An agreed contract, then backend, frontend and tests side by side.
lead: true
interview:
  role: interviewer
  do: >-
    Find out who will use the feature, what it must do, and what it must not break. Go on until {minScore} of your six
    tests pass.
context:
  Documents: >-
    The team's documents are in docs/teams/feature-{slug}/. If your scope names a Markdown file, write your work
    there. Begin a file under tasks/ with the frontmatter `task`, `title`, `owner`, `team` and `date`, and the final
    document with `artifact`, `team`, `type` and `date`. The team is feature-{slug}, its type feature, and the date
    {date}.
members:
  - { name: backend, role: engineer, purpose: The server side and its data. }
  - { name: frontend, role: engineer, purpose: What the user sees. }
  - { name: tester, role: test-writer, purpose: "Tests of the whole feature, written from its scenarios." }
tasks:
  - id: contract
    member: backend
    do: >-
      Propose the contract between backend and frontend: operations, types and errors, and which files each side will
      change. Put its outline in your summary, for the user to approve.
    owns: ["docs/teams/feature-{slug}/tasks/01-contract.md"]
    writes: documents
    skills: [contract-first]
  - id: scenarios
    member: tester
    do: Write at least two acceptance scenarios, as Given, When and Then with real values. Make one of them a failure.
    owns: ["docs/scenarios/{slug}.md"]
    writes: documents
  - id: feedback
    ask: feedback
    do: Are this contract and these scenarios right? They are cheap to change now, and costly once both sides are built.
    after: [contract, scenarios]
  - id: types
    member: backend
    do: Put the contract into shared code, with the user's changes. Implement neither side yet.
    after: [feedback]
    review: [grill]
  - id: backend
    member: backend
    do: Build the backend's side of the contract, with unit tests.
    after: [types]
    review: [grill]
  - id: frontend
    member: frontend
    do: Build the frontend's side of the contract. The backend is being written now, so fake it in your tests.
    after: [types]
    skills: [contract-first, accessible-ui]
    review: [grill]
  - id: tests
    member: tester
    do: >-
      Turn the scenarios into integration tests against the contract, in new files. They cannot pass until both sides
      are built, so leave them failing and do not mark them as skipped.
    after: [types]
    skills: [end-to-end-tests]
    hold: true
    checks: []
  - id: integrate
    member: backend
    do: >-
      Make the scenario tests pass against both real sides. Where they disagree, the contract and the user's decisions
      win.
    after: [backend, frontend, tests]
    review:
      - qa-reviewer
      - { role: security-auditor, if: [sensitive] }
  - id: compile
    member: backend
    do: >-
      Write the implementation summary: what was built, the final contract, where it departs from the proposal, the test
      for each scenario, and known limits.
    after: [integrate]
    owns: ["docs/teams/feature-{slug}/implementation-summary.md"]
    writes: documents
  - id: close
    do: Index the team's documents.
    after: [compile]
    records:
      - status-note
      - kind: team-index
        folder: docs/teams/feature-{slug}
        type: feature
        deliverable: implementation-summary.md
