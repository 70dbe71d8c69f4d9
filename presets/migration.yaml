description: A schema change with a tested rollback, then backend and frontend side by side.
mapScopes: true
tasks:
  - id: schema
    role: engineer
    member: schema
    skills: [safe-migrations]
    do: >-
      Write the migration for the goal, its rollback, and the new types. The existing code must still pass its checks.
      Your summary maps each old field to its new form, since backend and frontend will build from it.
    owns: [src/types/, migrations/, prisma/, drizzle/]
    checks:
      - all
      # Migrating again catches a rollback that leaves part of the change behind.
      - { name: migration, steps: [migrate, rollback, migrate] }
    review: [grill]
  - id: backend
    role: engineer
    member: backend
    skills: [safe-migrations]
    do: Move every query, service and endpoint to the new schema. Search for each old field's name.
    after: [schema]
    owns: [src/api/, src/services/, tests/api/, tests/services/]
    review: [grill]
  - id: frontend
    role: engineer
    member: frontend
    skills: [accessible-ui]
    do: Move the forms and views to the new types, allowing for migrated records whose new fields are empty.
    after: [schema]
    owns: [src/components/, src/pages/, tests/components/, tests/pages/]
    review: [grill]
