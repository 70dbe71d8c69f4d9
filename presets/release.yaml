description: Pre-flight checks, version and changelog. You are handed the commands that tag and deploy.
context:
  The project's newest tags, which your copy lacks: "{tags}"
# Members have no credentials and cannot write to your repository, so these two steps are yours to run.
tasks:
  - id: prepare
    role: release-orchestrator
    member: releaser
    do: >-
      Run the pre-flight checks, then prepare the version and changelog. The user will merge your change and run your
      commands at the top of their own checkout, on its current commit.
    result:
      type: object
      required: [version, tag, deploy, rollback]
      properties:
        version: { type: string }
        tag:
          {
            type: array,
            minItems: 1,
            items: { type: string },
            description: The commands that make the tag and push it.,
          }
        deploy:
          {
            type: array,
            items: { type: string },
            description: The commands that publish or deploy. Empty if the tag does it.,
          }
        rollback: { type: array, items: { type: string }, description: The commands that undo the deploy. }
    review:
      - role: skeptic
        focus: >-
          A breaking change that the version or changelog hides, a rollback that would not work, and any command in the
          result that does more than its step. Read those commands; do not run them.
  - id: tag
    ask: decision
    do: >-
      The release is prepared, and nothing is tagged. To tag it, run `ropeteam merge {team} --partial` and then the
      commands under "tag", and answer "yes". Answer "no" to end here.
    show: [version, tag]
    after: [prepare]
  - id: deploy
    ask: decision
    do: To deploy it, run the commands under "deploy", if any, and answer "yes" to have it verified. Answer "no" to end here.
    show: [version, deploy, rollback]
    after: [tag]
    when: { tag.approved: true }
  - id: verify
    role: release-orchestrator
    member: releaser
    writes: nothing
    do: The user has tagged and deployed the release. Verify it, and change nothing.
    after: [deploy]
    when: { deploy.approved: true }
    result:
      type: object
      required: [live]
      properties:
        live: { type: boolean, description: True only if you saw the new version answer. }
        openItems: { type: array, items: { type: string } }
  - id: rollback
    ask: decision
    do: The new version could not be seen to work. To roll back, run the commands under "rollback". Then say what you did.
    show: [rollback]
    after: [prepare, verify]
    when: { verify.live: false }
  - id: close
    do: Write the status note.
    after: [rollback]
    records: [status-note]
