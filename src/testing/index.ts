export { readFile, shell, type ToolCall, teamTool, tool, writeFile } from "./calls.ts";
export type { ModelRequest } from "./request.ts";
export { type Fault, type Reply, type Script, type ScriptedModel, startScriptedModel } from "./scripted-model.ts";
