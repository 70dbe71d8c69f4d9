description: Find the root cause, then fix it under review. An unsure diagnosis comes to you first.
lead: true
failingBase: repair
tasks:
  - id: diagnose
    role: debugger
    do: Find the root cause of the failure that the goal describes.
  - id: confirm
    ask: decision
    do: >-
      The debugger is not sure of the cause, so no fix has been started. Say what you know, or which fix to try:
      any answer starts the engineer. To give up instead, run `ropeteam delete {team}`.
    show: [rootCause, reproduction, fixBrief]
    after: [diagnose]
    when: { diagnose.confidence: Low }
  - id: fix
    role: engineer
    do: Fix the root cause that the debugger found, and nothing else.
    after: [diagnose, confirm]
    criteria:
      - A test shows the reported failure without the fix, and passes with it.
    review:
      - skeptic
      - { role: security-auditor, if: [sensitive], stage: 2 }
      - { role: qa-engineer, if: [ui], stage: 3 }
  - id: learn
    role: learning-extractor
    do: Draw the lessons from this work's review findings.
    after: [fix]
    when: { fix.findings: some }
  - id: close
    do: Write the status note and the learnings.
    after: [learn]
    records: [status-note, learnings]
