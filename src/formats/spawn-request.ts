export { assignedSkills, type CompiledSquad, compileSpawnRequest, isDrafted } from "./spawn-request/compile.ts";
export { readSpawnRequest } from "./spawn-request/read.ts";
export { type SpawnRequest, writeSpawnRequest } from "./spawn-request/request.ts";
