description: A lead splits the goal among squads, whose leaders design their own teams.
lead: true
tasks:
  - id: lead
    role: lead
    member: lead
    do: |
      Split the goal into as few parts as can proceed apart; one is fine. With `add_tasks`, give each part one task of
      role `squad-leader`, with its own `squad` and `member` names, and the squad's files as `owns`. Say what the
      squad must deliver, and what it shares with other squads. Add no workers yourself.

      Each leader will send a spawn request. `answer` it "yes" if every worker is needed and has files inside the
      squad's part, those that must talk have a route, all output goes to the repository, and anything destructive is
      spelled out. Otherwise say what to change. Read any drafted skill with care: workers get it word for word.
      Pass on what one squad needs from another.

      When the completion reports are in, report on the whole goal, and name any part that is PARTIAL.
