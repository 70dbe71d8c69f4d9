description: Security, performance and quality reviewers survey the code, then dig where you point them.
branch: false
members:
  - { name: security, role: security-auditor }
  - { name: performance, role: perf-analyst }
  - { name: quality, role: code-reviewer, purpose: "Correctness, tests and upkeep." }
tasks:
  - id: survey-security
    member: security
    do: &survey >-
      Survey the code from your angle. Rank your suspicions in your summary, and say which deserve a closer look.
      Give no `findings` yet.
  - { id: survey-performance, member: performance, do: *survey }
  - { id: survey-quality, member: quality, do: *survey }
  - id: feedback
    ask: feedback
    do: Which of these suspicions should the reviewers dig into, and is any of this intended?
    after: [survey-security, survey-performance, survey-quality]
  - id: security
    member: security
    do: &dig Confirm or drop each of your suspicions, the user's priorities first. Report those that hold as `findings`.
    after: [feedback]
  - { id: performance, member: performance, do: *dig, after: [feedback] }
  - { id: quality, member: quality, do: *dig, after: [feedback] }
  - id: report
    member: quality
    do: >-
      Write the review report as your summary: the verdict, findings that share a cause, fixes that would conflict,
      and the order to fix them in. Give `findings` only for new faults that the three reviews reveal together.
    after: [security, performance, quality]
