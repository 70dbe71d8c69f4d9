description: Assesses the goal and runs the smallest flow that is safe for it.
lead: true
failingBase: repair-if-named
tasks:
  - id: assess
    role: assessor
    do: Choose the flow for the goal.
  - id: direct
    role: engineer
    do: Make the change.
    after: [assess]
    when: { assess.flow: direct }
    # The assessor only guessed at the diff. The real one can still call for reviews.
    review:
      - { role: skeptic, if: [large, sensitive] }
      - &audit { role: security-auditor, if: [sensitive], stage: 2 }
      - &qa { role: qa-engineer, if: [ui], stage: 3 }
  - id: reviewed
    do: One engineer, under review.
    after: [assess]
    when: { assess.flow: reviewed }
    tasks:
      - id: build
        role: engineer
        do: Make the change.
        review: [skeptic, *audit, *qa]
      - id: learn
        role: learning-extractor
        do: Draw the lessons from this work's review findings.
        after: [build]
        when: { build.findings: some }
      - id: close
        do: Write the status note and the learnings.
        after: [learn]
        records: [status-note, learnings]
  - id: bugfix
    use: bugfix
    after: [assess]
    when: { assess.flow: bugfix }
  - id: standard
    use: standard
    after: [assess]
    when: { assess.flow: standard }
  - id: secure
    use: secure
    after: [assess]
    when: { assess.flow: secure }
