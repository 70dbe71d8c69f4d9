description: Security, quality and docs reviews side by side, merged into one report.
branch: false
tasks:
  - id: security
    role: security-auditor
    member: security
    do: Review the code for security. Others cover quality and docs.
  - id: quality
    role: code-reviewer
    member: quality
    do: >-
      Review the code for correctness and upkeep: logic errors, failure paths, behaviour with no test, duplication
      and needless complexity. Others cover security and docs.
  - id: docs
    role: code-reviewer
    member: docs
    do: >-
      Compare the code with its README, API docs, examples, comments and spec. Find what is now untrue, and what a user
      needs and cannot find. Try the examples. Others cover security and quality.
