import { Graph, layout } from "@dagrejs/dagre";
import type { TaskView } from "../../src/views/task.ts";

export const NODE = { width: 196, height: 52 };
/** More would be unreadable, and the layout's time grows faster than the graph. */
const MOST_NODES = 80;

type Point = { x: number; y: number };
type Edge = { from: string; to: string };

export interface Drawing {
  width: number;
  height: number;
  nodes: (Point & { id: string })[];
  edges: (Edge & { path: string })[];
}

/** A group is drawn after its tasks, where it ends. Its first tasks wait for what it waits for. */
function edgesOf(tasks: TaskView[]): Edge[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const groups = new Set(tasks.map(({ parent }) => parent));
  const followed = new Set(tasks.flatMap(({ blockedBy }) => blockedBy));
  const waits = (task?: TaskView): string[] =>
    !task ? [] : task.blockedBy.length > 0 ? task.blockedBy : waits(byId.get(task.parent ?? ""));
  return tasks.flatMap((task) => [
    ...(groups.has(task.id) ? [] : waits(task)).map((from) => ({ from, to: task.id })),
    ...(task.parent && !followed.has(task.id) ? [{ from: task.id, to: task.parent }] : []),
  ]);
}

/** Every task of a small team. Of a large one, those nearest to the most pressing. */
function choose(tasks: TaskView[], edges: Edge[], around?: string): Set<string> {
  if (tasks.length <= MOST_NODES) return new Set(tasks.map(({ id }) => id));
  const [into, outOf] = [Map.groupBy(edges, ({ to }) => to), Map.groupBy(edges, ({ from }) => from)];
  const having = (status: string): string[] => tasks.filter((task) => task.status === status).map(({ id }) => id);
  const pressing = [...having("failed"), ...having("in_progress")].slice(0, MOST_NODES / 4);
  const chosen = new Set(around ? [around] : pressing.length > 0 ? pressing : tasks.slice(0, 1).map(({ id }) => id));
  for (const id of chosen) {
    for (const { from, to } of [...(into.get(id) ?? []), ...(outOf.get(id) ?? [])])
      if (chosen.size < MOST_NODES) chosen.add(from).add(to);
  }
  for (const { id } of tasks) if (!around && chosen.size < MOST_NODES) chosen.add(id);
  return chosen;
}

/** An edge that a longer way already implies only clutters the drawing. */
function withoutShortcuts(edges: Edge[]): Edge[] {
  const outOf = Map.groupBy(edges, ({ from }) => from);
  const next = (id: string): string[] => outOf.get(id)?.map(({ to }) => to) ?? [];
  return [...outOf].flatMap(([from, own]) => {
    const beyond = new Set(next(from).flatMap(next));
    for (const id of beyond) for (const further of next(id)) beyond.add(further);
    return own.filter(({ to }) => !beyond.has(to));
  });
}

function curve([first, ...rest]: Point[]): string {
  let last = first as Point;
  let path = `M${last.x} ${last.y}`;
  for (const point of rest) {
    const middle = (last.x + point.x) / 2;
    path += `C${middle} ${last.y} ${middle} ${point.y} ${point.x} ${point.y}`;
    last = point;
  }
  return path;
}

export function draw(tasks: TaskView[], around?: string): Drawing {
  const all = edgesOf(tasks);
  const ids = choose(tasks, all, around);
  const edges = withoutShortcuts(all.filter(({ from, to }) => ids.has(from) && ids.has(to)));
  const graph = new Graph().setGraph({ rankdir: "LR", nodesep: 16, edgesep: 8, ranksep: 52, marginx: 24, marginy: 24 });
  // Dagre keeps nodes in plain objects, where an id such as "constructor" is already taken.
  const key = (id: string): string => `task ${id}`;
  for (const id of ids) graph.setNode(key(id), { ...NODE });
  for (const { from, to } of edges) graph.setEdge(key(from), key(to), {});
  layout(graph);
  const at = (id: string, dx: number, dy = 0): Point => ({
    x: graph.node(key(id)).x + dx,
    y: graph.node(key(id)).y + dy,
  });
  const half = NODE.width / 2;
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    nodes: [...ids].map((id) => ({ id, ...at(id, -half, -NODE.height / 2) })),
    edges: edges.map(({ from, to }) => {
      // Every second inner point lies in a column of tasks that the edge must pass straight through.
      const inner: Point[] = graph.edge(key(from), key(to)).points.slice(1, -1);
      const through = inner.flatMap(({ x, y }, n) =>
        n % 2 === 1 ? [-half, half].map((dx) => ({ x: x + dx, y })) : [],
      );
      return { from, to, path: curve([at(from, half), ...through, at(to, -half)]) };
    }),
  };
}
