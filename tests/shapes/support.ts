/** The files, folders and globs that a brief gives as its task's scope. */
export const scopeIn = ({ news }) =>
  /^(?:Change only:|Only documents land, in:) (.*)$/m.exec(news)?.[1].split(" ") ?? [];

export const statuses = (view) => Object.fromEntries(view.tasks.map(({ id, status }) => [id, status]));

/** All that a member's model was ever sent. */
export const sentTo = (team, who) =>
  team.model.requests
    .filter(({ member }) => member === who)
    .map(({ raw }) => raw)
    .join("\n");

export const filesOn = (team, cwd = ".") =>
  team.git("-C", cwd, "ls-tree", "-r", "--name-only", "ropeteam/scratch").split("\n");
