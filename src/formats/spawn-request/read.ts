import { MAXIMUM, type Topology } from "../../core/plan.ts";
import { refuse } from "../../core/refusal.ts";
import { badLine, type Line, messageLines, verdict } from "../squad-text.ts";
import { readAgents, readFolder, readSkills } from "./agents.ts";
import { type SpawnRequest, TITLE } from "./request.ts";
import { readTaskGraph } from "./task-graph.ts";

const HEADER = ["task", "pattern", "topology", "design phase", "output"];
const SECTIONS = ["agents requested", "skills needed", "task graph"];
const READY = "ready to proceed";

/** The most workers in each topology. A tree has two levels of five; adversarial teams are two meshes and a verifier. */
const WORKERS: Record<Topology, number> = {
  "hub-and-spoke": 15,
  pipeline: MAXIMUM.members,
  mesh: 7,
  tree: 30,
  star: MAXIMUM.members,
  adversarial: 15,
  "point-to-point": MAXIMUM.members,
};
const TOPOLOGIES = Object.keys(WORKERS) as Topology[];

/** Refuses a request that is not ready to proceed, with its reason, and a bad one with its line and the fix. */
export function readSpawnRequest(text: string): SpawnRequest {
  const lines = messageLines(text, TITLE, [...HEADER, ...SECTIONS, READY]).filter((line) => line.text !== "");
  const { header, sections } = split(untilReady(lines));
  const field = (name: string): Line & { value: string } => {
    const line =
      header.get(name.toLowerCase()) ?? refuse(`The ${TITLE} has no "${name}:" line. Add it under the title.`);
    return { ...line, value: line.value || badLine(line, `fill in the ${name}.`) };
  };
  const section = (name: string): Line[] => {
    const found = sections.get(name.toLowerCase()) ?? [];
    return found.length > 0 ? found : refuse(`The ${TITLE} lists nothing under "${name}:". Add at least one entry.`);
  };

  const task = field("Task").value;
  const topology = readTopology(field("Topology"));
  const design = verdict(field("Design phase").value, /^(?:full|short[ _–—-]?circuit(?:ed)?)(?![a-z])/i);
  if (!design) badLine(field("Design phase"), 'write "Design phase: FULL" or "Design phase: SHORT-CIRCUITED -- why".');
  const agents = readAgents(section("AGENTS REQUESTED"));
  if (agents.length > WORKERS[topology]) {
    const limit = `${topology} holds ${WORKERS[topology]} workers at most, not ${agents.length}`;
    badLine(field("Topology"), `${limit}. Ask for fewer, pick another topology, or split the work between squads.`);
  }
  const names = new Set(agents.map(({ name }) => name));
  return {
    task,
    pattern: field("Pattern").value,
    topology,
    ...(design.word !== "full" && { shortCircuit: design.reason }),
    ...(header.has("output") && { output: readFolder(field("Output")) }),
    agents,
    ...readSkills(sections.get("skills needed") ?? [], names),
    tasks: readTaskGraph(section("TASK GRAPH"), names),
  };
}

/** The lines above READY TO PROCEED, which is read first: a request that says NO need not be well formed. */
function untilReady(lines: Line[]): Line[] {
  const [ready, second] = lines.filter(({ label }) => label === READY);
  if (!ready) refuse(`The ${TITLE} has no last line. End it with "READY TO PROCEED: YES", or "NO -- the reason".`);
  if (second) badLine(second, "this is a second request. Send one at a time.");
  const end = lines.indexOf(ready);
  const answer = verdict(ready.value || (lines[end + 1]?.text ?? ""), /^(?:yes|no)(?![a-z])/i);
  if (!answer) badLine(ready, 'write "READY TO PROCEED: YES" or "READY TO PROCEED: NO -- the reason".');
  if (answer.word === "no") {
    badLine(ready, `the request is not ready (${answer.reason || "no reason given"}). Settle that, then answer YES.`);
  }
  const stray = lines.slice(end).find(({ label, value }) => value && (/^task \d/.test(label) || label === "name"));
  if (stray) badLine(stray, 'move this above "READY TO PROCEED", which ends the request.');
  return lines.slice(0, end);
}

function split(lines: Line[]): { header: Map<string, Line>; sections: Map<string, Line[]> } {
  const header = new Map<string, Line>();
  const sections = new Map<string, Line[]>();
  let section: Line[] | undefined;
  let last: Line | undefined;
  for (const line of lines) {
    const opens = SECTIONS.includes(line.label);
    // An agent has an Output line of its own.
    const isField =
      HEADER.includes(line.label) &&
      (line.label !== "output" || section !== sections.get("agents requested") || !section);
    if ((opens && sections.has(line.label)) || (isField && header.has(line.label))) {
      badLine(line, "this is given twice. Keep one.");
    }
    if (opens) {
      section = [];
      sections.set(line.label, section);
    } else if (isField) {
      last = { ...line };
      header.set(line.label, last);
    } else if (section) section.push(line);
    else if (line.label === "owns") badLine(line, "put Owns under the agent whose files these are.");
    else if (last) last.value = last.value ? `${last.value} ${line.text}` : line.text;
  }
  return { header, sections };
}

function readTopology(line: Line & { value: string }): Topology {
  const spelled = line.value
    .slice(0, 200)
    .toLowerCase()
    .replace(/hub(?:[ _–—-]?(?:and|&|n)?[ _–—-]?spokes?)?\b/g, "hub-and-spoke")
    .replace(/(?:point[ _–—-]to[ _–—-]point|p2p)/g, "point-to-point");
  const any = TOPOLOGIES.join("|");
  const found = verdict(spelled, new RegExp(`^(?:${any})(?![a-z])`));
  const compound = found && new RegExp(`^(?:[+&]|and|or)? ?(?:${any})(?![a-z])`).test(found.reason);
  return found && !compound ? (found.word as Topology) : badLine(line, `name one of ${TOPOLOGIES.join(", ")}.`);
}
