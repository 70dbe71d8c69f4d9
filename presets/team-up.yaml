description: Spec, plan, research and implementation, with a reviewer for each writer.
lead: true
tasks:
  - id: spec
    role: spec-writer
    do: Write the spec for the goal, as {artifacts}/specs/{date}-{slug}.md.
    owns: ["{artifacts}/specs/"]
    review: [spec-reviewer]
  - id: plan
    role: plan-writer
    do: Write the implementation plan, as {artifacts}/plans/{date}-{slug}-plan.md.
    after: [spec]
    owns: ["{artifacts}/plans/"]
    review: [plan-reviewer]
  - id: research
    role: researcher
    do: >-
      Confirm that the outside APIs and library versions that this work relies on exist and behave as assumed. Write
      {artifacts}/research/{date}-{slug}.md, and put any corrections in your summary. If it relies on none, say so and
      write nothing.
    after: [plan]
    owns: ["{artifacts}/research/"]
  - id: build
    role: engineer
    do: Implement the goal. Read the spec and plan first, where they exist, and follow them, with the researcher's corrections.
    after: [spec, plan, research]
    criteria:
      - The docs describe the new behaviour.
      - The change leaves no TODO or clean-up of its own for later.
    review: [qa-reviewer]
  - id: close
    do: Write the status note.
    after: [build]
    records: [status-note]
