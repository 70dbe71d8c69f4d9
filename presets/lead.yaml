description: A lead that builds its own team and task graph.
lead: true
tasks:
  - id: lead
    role: lead
    member: lead
    do: Build the smallest team that can deliver the goal, and see it through.
