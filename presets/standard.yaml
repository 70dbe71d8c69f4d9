description: A reviewed design, then reviewed code, built in parallel where the plan has several units.
lead: true
tasks:
  - id: plan
    role: architect
    do: Design the change, in {artifacts}/plans/{date}-{slug}-plan.md.
    owns: ["{artifacts}/plans/"]
    review: [skeptic]
  - id: build
    do: Build the plan.
    after: [plan]
    tasks:
      - id: whole
        role: engineer
        do: Read the approved plan in full, then implement it. Its acceptance criteria are yours.
        when: { plan.split: [false, none] }
        review: &reviews
          - skeptic
          - { role: security-auditor, if: [sensitive], stage: 2 }
          - &qa { role: qa-engineer, if: [ui], stage: 3 }
      - id: split
        role: orchestration-planner
        do: Read the approved plan in full, then split it into units.
        when: { plan.split: true }
      - id: units
        role: engineer
        do: That is your unit of the approved plan. Read the plan first, and build only this unit.
        after: [split]
        when: { plan.split: true }
        each: split.units
        review: *reviews
        strategies:
          multi-dimensional: [skeptic, security-auditor, perf-analyst, *qa]
  - id: learn
    role: learning-extractor
    do: Draw the lessons from this work's review findings.
    after: [build]
    when: { build.findings: some }
  - id: close
    do: Write the status note and the learnings.
    after: [learn]
    records: [status-note, learnings]
