description: Pre-flight checks, version and changelog. Tagging and deploying each wait for your yes.
tasks:
  - id: prepare
    role: release-orchestrator
    member: releaser
    do: Run the pre-flight checks, then prepare the version and changelog. Do not tag, push, publish or deploy.
    review:
      - role: skeptic
        focus: A breaking change that the version or changelog hides, and a rollback that would not work.
  - id: approve-tag
    ask: decision
    do: The release is prepared. Tag it with the commands given? Answer yes or no.
    after: [prepare]
  - id: tag
    role: release-orchestrator
    member: releaser
    writes: nothing
    do: Tag the release with the approved commands, and confirm that the tag reached the remote. Do not deploy.
    after: [approve-tag]
    when: { approve-tag.approved: true }
  - id: approve-deploy
    ask: decision
    do: Deploy it, and roll back if verification fails, with the commands given? Answer yes or no.
    after: [tag]
    when: { approve-tag.approved: true }
  - id: deploy
    role: release-orchestrator
    member: releaser
    writes: nothing
    do: Deploy the release with the approved commands, and verify it.
    after: [approve-deploy]
    when: { approve-deploy.approved: true }
  - id: close
    do: Write the status note.
    after: [deploy]
    records: [status-note]
