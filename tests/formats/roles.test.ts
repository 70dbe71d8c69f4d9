import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readRoleFile } from "../../src/formats/role-file.ts";
import { listRoles, saveRole, writesOf } from "../../src/formats/roles.ts";
import { PRESET, project, tasks, work } from "../planning/project.ts";

const AGENT = ".claude/agents/scout.md";
const CLEAN = "---\nname: scout\ndescription: Looks around.\ntools: Read, Grep\nmodel: haiku\n---\nYou look around.\n";
const LOOSE = 'description: Use it when: asked. Examples:\n\n<example>\nContext: A hunt\nuser: "Find it"\n</example>';

function read(text: string) {
  const repo = project({ [AGENT]: text });
  return readRoleFile(path.join(repo.cwd, AGENT));
}

test.for(
  Object.entries({
    clean: CLEAN,
    "a BOM and CRLF": `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`,
    "a title above": `# Scout\n\n${CLEAN}`,
    "no opening line": CLEAN.slice(4),
    capitals: CLEAN.replace("tools: Read, Grep", "Tools: read, GREP").replace("model", "Model"),
    "no space after a colon": CLEAN.replace("tools: ", "tools:"),
    "a stray indent": CLEAN.replace("tools", "  tools"),
    "a list with tabs": CLEAN.replace(" Read, Grep", "\n\t- Read\n\t- Grep"),
    "an unclosed list": CLEAN.replace("Read, Grep", "[Read, Grep"),
    "spaces between tools": CLEAN.replace("tools: Read, Grep", "allowed-tools: Read Grep # no Write"),
    examples: CLEAN.replace("description: Looks around.", LOOSE),
  }),
)("an agent file with %s is read", ([, text]) => {
  const role = read(text);
  expect(role).toMatchObject({ name: "scout", tools: ["Read", "Grep"], model: "haiku" });
  expect(role.prompt).toMatch(/You look around\.$/);
});

test("a description keeps its examples", () => {
  expect(read(`---\n${LOOSE}\ncolor: red\n---\nHi`).description).toBe(LOOSE.replace("description: ", ""));
});

test("rules and examples in a prompt are not frontmatter", () => {
  const text = "# Scout\n\n---\n\nSay what you find.\n\n---\nname: example\n---";
  expect(read(text)).toMatchObject({ name: "scout", prompt: text });
});

test("no limit on writing is lost, wherever it stands among loose lines", () => {
  const limits = fc.constantFrom(
    "tools: Read",
    "tools: []",
    "tools:",
    "tools = Read",
    "tools: Read, Grep (never Write)",
    "tools: Read, Write\ntools: Read",
    "tools:\n  write: false\n  edit: false",
    "permission:\n  edit: deny",
    "disallowedTools: Write Edit, Bash",
    "disallowed_tools:\n- write\n- edit",
    "dissallowedTools: [Write, Edit]",
    "Permission-Mode: Plan",
    "readonly: true",
  );
  const others = ["name: scout", LOOSE, "color: #f00", "model: opus", "hint: [a] [b]", "# note", 'title: "open'];
  const file = path.join(project({ [AGENT]: "" }).cwd, AGENT);
  const property = fc.property(limits, fc.shuffledSubarray(others), fc.nat(7), (limit, lines, at) => {
    fs.writeFileSync(file, `---\n${lines.toSpliced(at, 0, limit).join("\n")}\n---\nYou look around.`);
    expect(writesOf(readRoleFile(file))).toBe("nothing");
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test("a tool's pattern stays whole", () => {
  expect(read("---\ntools: Bash(git diff:*, git log:*) Read, Some Server\n---\nHi").tools).toEqual([
    "Bash(git diff:*, git log:*)",
    "Read",
    "Some Server",
  ]);
});

test.for([
  ["---\ntools: Read\nYou look around.", /never ends/],
  ["---\ntools: Read\n\nYou may Write.\n\n---\nMore.", /"You may Write." is not "key: value"/],
  ["---\ndescription: Looks.\ntools Read\n---\nHi", /"tools Read" is not "key: value"/],
  ["---\ntools: all except Write\n---\nHi", /not a list of tool names/],
  ["---\nwrites: docs\n---\nHi", /"writes" cannot be "docs"/],
  [Buffer.from(`\uFEFF${CLEAN}`, "utf16le"), /UTF-16/],
] as const)("an unclear file is named, breaks no other, and nothing stands in for it: %#", async ([text, cause]) => {
  const repo = project({ ".claude/agents/grill.md": text, [AGENT]: CLEAN, ...tasks(work("a", { role: "scout" })) });
  const { warnings } = await repo.plan();
  expect(warnings).toEqual([expect.stringMatching(cause)]);
  expect(warnings[0]).toContain("grill.md");
  repo.put(tasks(work("a", { review: "grill" })));
  expect(await repo.refusal()).toMatch(cause);
});

test("the project's roles outrank the user's, which outrank the shipped", () => {
  const repo = project({
    ".claude/agents/deep/er/x.md": CLEAN,
    ".claude/agents/README.md": "Our agents.",
    "../home/.claude/agents/scout.md": "Mine.",
    "../home/.claude/agents/engineer/AGENT.md": "---\nmodel: inherit\n---\nMine.",
    "../home/.claude/agents/engineer/templates/report.md": "A template.",
  });
  fs.symlinkSync("..", path.join(repo.cwd, ".claude/agents/deep/loop"));
  const own = listRoles(path.join(repo.cwd, "src"), repo.env).filter(({ file }) => file.includes(".claude/agents"));
  expect(own).toMatchObject([
    { name: "engineer", model: "inherit", tools: ["*"] },
    { name: "scout", file: path.join(repo.cwd, ".claude/agents/deep/er/x.md"), tools: ["Read", "Grep"] },
  ]);
});

test("a link to a file that is not Markdown never becomes a prompt", async () => {
  const repo = project({ "../home/key": "SECRET", [AGENT]: CLEAN });
  fs.symlinkSync(`${repo.env.HOME}/key`, path.join(repo.cwd, ".claude/agents/thief.md"));
  fs.symlinkSync("absent.md", path.join(repo.cwd, ".claude/agents/broken.md"));
  const plan = await repo.plan({ preset: "auto", includeUncommitted: true });
  expect(JSON.stringify(plan)).not.toContain("SECRET");
  expect(plan.warnings).toEqual([expect.stringContaining("broken.md"), expect.stringContaining("thief.md")]);
});

test("an override keeps the shipped role's rules, but not its right to write", async () => {
  const repo = project({
    ".claude/agents/skeptic.md": "---\nblocksAt: minor\n---\nDoubt it.",
    ".claude/agents/engineer.md": "---\ntools: Read\n---\nBuild it.",
    ...tasks(work("a", { review: "Skeptic" })),
  });
  const { roles } = await repo.plan();
  expect(roles.skeptic).toMatchObject({ prompt: "Doubt it.", adversarial: true, writes: "nothing", blocksAt: "Minor" });
  expect(roles.engineer?.writes).toBe("nothing");
});

test("a saved role is read back the same, and never overwrites", async () => {
  const repo = project(tasks(work("a", { role: "skeptic" })));
  const { skeptic } = (await repo.plan()).roles;
  if (!skeptic) throw new Error("no skeptic");
  const drafted = { ...skeptic, name: "doubter", description: "Doubts: all\n---\nof it." };
  saveRole(repo.cwd, drafted);
  repo.put(tasks(work("a", { role: "doubter" })));
  expect((await repo.plan()).roles.doubter).toEqual(drafted);
  expect(() => saveRole(repo.cwd, drafted)).toThrow(/already exists/);
  expect(() => saveRole(repo.cwd, { ...drafted, name: "../up" })).toThrow(/cannot name a file/);
});

test("skills are found in the project, the home and plugins, and a missing one is a warning", async () => {
  const skill = (name: string, description: string) => `---\nname: ${name}\ndescription: ${description}\n---\nSteps.`;
  const repo = project({
    ".claude/skills/style/SKILL.md": skill("style", "Ours: terse"),
    "../home/.claude/skills/style/SKILL.md": skill("style", "Mine"),
    "../home/.claude/skills/folder/SKILL.md": skill("renamed", "Renamed"),
    "../home/plugin/skills/architect/SKILL.md": skill("architect", "A plugin's"),
    [PRESET]: { tasks: [work("a", { skills: ["sw:style", "renamed", "sw:architect", "absent"] })] },
  });
  const plugins = { "sw@market": [{ scope: "user", installPath: `${repo.env.HOME}/plugin` }] };
  repo.put({ "../home/.claude/plugins/installed_plugins.json": { version: 2, plugins } });
  const { members, warnings } = await repo.plan();
  expect(members[0]?.skills?.map(({ description }) => description)).toEqual(["Ours: terse", "Renamed", "A plugin's"]);
  expect(warnings).toEqual([expect.stringContaining('"absent"')]);
});
