description: Failing tests first, then the code that passes them, then a clean-up.
mapScopes: true
tasks:
  - id: red
    role: red
    do: Write failing tests that specify the goal.
    owns: [tests/]
    red: true
  - id: green
    role: green
    do: Make the failing tests pass, without changing them.
    after: [red]
    owns: [src/]
    review: [grill]
  - id: refactor
    role: refactor
    do: Tidy the new code and tests, keeping their behaviour.
    after: [green]
    owns: [src/, tests/]
    review:
      - { role: grill, if: [changed] }
