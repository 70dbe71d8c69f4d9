description: Shared types first, then backend and frontend side by side.
mapScopes: true
tasks:
  - id: shared
    role: engineer
    member: shared
    skills: [contract-first]
    do: >-
      Define the contract for the goal: the types, routes, errors and helpers that backend and frontend both need.
      Implement neither side. Your summary lists every name and route, since both will build from it at once.
    owns: [src/types/, src/utils/, src/shared/, tests/types/, tests/utils/, tests/shared/]
    review: [grill]
  - id: backend
    role: engineer
    member: backend
    skills: [contract-first]
    do: Build the goal's endpoints and services against the shared contract. Validate input on the server.
    after: [shared]
    owns: [src/api/, src/services/, tests/api/, tests/services/]
    review: [grill]
  - id: frontend
    role: engineer
    member: frontend
    skills: [contract-first, accessible-ui]
    do: >-
      Build the goal's components and pages against the shared contract, with their loading, empty and error states.
      The backend is being written now, so fake it in your tests.
    after: [shared]
    owns: [src/components/, src/pages/, tests/components/, tests/pages/]
    review: [grill]
