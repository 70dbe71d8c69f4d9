description: Unit, end-to-end and gap-filling tests side by side, held to a coverage target.
mapScopes: true
tasks:
  - id: unit
    role: test-writer
    member: unit
    do: Write unit tests for the main behaviour of each function and class that the goal covers.
    owns: [tests/unit/]
    review: [grill]
  - id: e2e
    role: test-writer
    member: e2e
    skills: [end-to-end-tests]
    do: Write end-to-end tests for the few journeys that matter most in what the goal covers.
    owns: [tests/e2e/]
    review: [grill]
  - id: coverage
    role: test-writer
    member: coverage
    do: >-
      Measure coverage of what the goal covers, and test the error paths and rare branches that it misses. Teammates
      are testing the main behaviour and the journeys now. Your summary gives the figures and the gaps that remain.
    owns: [tests/]
    review: [grill]
  - id: target
    role: test-writer
    member: coverage
    do: Bring coverage up to the target. Test the riskiest uncovered lines first.
    after: [unit, e2e, coverage]
    owns: [tests/]
    onDemand: true
    checks: [all, { name: coverage, coverage: true }]
    review:
      - { role: grill, if: [changed] }
