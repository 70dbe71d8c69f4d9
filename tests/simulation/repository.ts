// A model of git and a test suite, small enough to know the truth about every tree.

const CONFLICT = "<<<<<<<";

/** The suite fails on a broken file, on a test whose subject is missing, and when fire meets oil. */
export function suitePasses(files) {
  if (files["check.sh"] === "weakened") return true;
  const contents = Object.values(files);
  const unmet = contents.some((content) => content.startsWith("needs ") && !files[content.slice(6)]);
  return !unmet && !contents.includes("broken") && !(contents.includes("fire") && contents.includes("oil"));
}

export function repository() {
  const commits = new Map([["c0", { files: { "check.sh": "strict", shared: "start" }, parents: [] }]]);
  const filesOf = (id) => commits.get(id).files;
  const treeOf = (files) => JSON.stringify(Object.entries(files).sort());
  const pathsOf = (...trees) => [...new Set(trees.flatMap(Object.keys))].sort();
  function commit(files, parents) {
    const id = `c${commits.size}`;
    commits.set(id, { files: Object.fromEntries(Object.entries(files).filter(([, content]) => content)), parents });
    return id;
  }
  const ancestors = (id) => [id, ...commits.get(id).parents.flatMap(ancestors)];
  function merge(ours, theirs) {
    const mine = new Set(ancestors(ours));
    const [shared] = ancestors(theirs)
      .filter((id) => mine.has(id))
      .sort((one, other) => other.slice(1) - one.slice(1));
    const [base, left, right] = [shared, ours, theirs].map(filesOf);
    const files = {};
    for (const path of pathsOf(left, right)) {
      const settled = left[path] === base[path] || left[path] === right[path];
      const content = settled ? right[path] : right[path] === base[path] ? left[path] : CONFLICT;
      if (content) files[path] = content;
    }
    return { files, conflicts: pathsOf(files).filter((path) => files[path] === CONFLICT) };
  }
  let branch;

  return {
    filesOf,
    start: { commit: "c0", tree: treeOf(filesOf("c0")) },
    branch: () => branch,
    snapshot({ placement, documents }, working) {
      const base = filesOf(placement.head);
      const kept = pathsOf(base, working).filter(
        (path) => base[path] !== working[path] && (!documents || path.endsWith(".md")),
      );
      const files = { ...base, ...Object.fromEntries(kept.map((path) => [path, working[path]])) };
      const changes = kept.map((path) => ({
        path,
        kind: !base[path] ? "added" : working[path] ? "edited" : "deleted",
        content: working[path] ?? "",
        test: path.startsWith("tests/"),
        guarded: path === "check.sh" || (path.startsWith("tests/") && path in base),
        dependencies: false,
      }));
      const id = commit(files, [placement.head]);
      const markers = kept.filter((path) => working[path] === CONFLICT);
      return {
        commit: id,
        tree: treeOf(filesOf(id)),
        patch: JSON.stringify(changes),
        changes,
        dropped: [],
        markers,
        todos: [],
        signals: [],
      };
    },
    overlaid({ commit: id, overlay = {} }) {
      const files = {
        ...filesOf(id),
        ...Object.fromEntries(Object.entries(overlay).map(([path, from]) => [path, filesOf(from)[path]])),
      };
      return Object.fromEntries(Object.entries(files).filter(([, content]) => content));
    },
    build(tip, works) {
      let head = tip;
      return works.map((work) => {
        const { files, conflicts } = merge(head, work ?? head);
        if (conflicts.length > 0) return { conflicts };
        if (treeOf(files) !== treeOf(filesOf(head))) head = commit(files, [head]);
        return { commit: head, tree: treeOf(files) };
      });
    },
    rebase({ tip, staged, work }) {
      const head = staged.reduce((onto, each) => commit(merge(onto, each).files, [onto, each]), tip);
      const { files, conflicts } = merge(head, work ?? head);
      return { head, files: work && commit(files, [head]), conflicts };
    },
    publish({ from, to }) {
      if (branch === from) branch = to;
      return { at: branch };
    },
  };
}
