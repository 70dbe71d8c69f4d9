import { expect, test } from "vitest";
import { readFile } from "../../src/testing/index.ts";
import { done, report, scratchTeam, shell, specOf, teamTool, writeFile } from "../support/team.ts";
import { filesOn, scopeIn, sentTo, statuses } from "./support.ts";

const MODULE = "module.exports = 1;\n";
const skillsOf = ({ request }) =>
  Object.fromEntries(
    [...request.system.matchAll(/^- (\S+): .* Read (\S+) when it applies/gm)].map(([, name, file]) => [name, file]),
  );

const LAYOUTS = {
  conventional: { shared: "src/types/user.js", backend: "src/api/users.js", frontend: "src/components/user.js" },
  unconventional: { shared: "packages/shared/user.js", backend: "apps/server/users.js", frontend: "apps/web/user.js" },
};

test.each(Object.keys(LAYOUTS))(
  "full-stack keeps each member to its part of a %s layout, with its skills",
  async (name) => {
    const layout = LAYOUTS[name];
    const team = await scratchTeam({
      files: Object.fromEntries(Object.values(layout).map((file) => [file.replace(/\w+\.js$/, "index.js"), MODULE])),
      play(cue) {
        const { role, member, n } = cue;
        if (role === "grill") return [report("APPROVED")];
        if (n > 1) return [shell(`rm ${layout.backend}.stray`), done];
        const stray = member === "frontend" ? [shell(`echo x > ${layout.backend}.stray`)] : [];
        const reading = Object.values(skillsOf(cue)).map(readFile);
        return {
          calls: [
            ...reading,
            ...stray,
            writeFile(layout[member], MODULE),
            report("DONE", { summary: `MADE-BY-${member}` }),
          ],
        };
      },
    });
    expect((await team.run({ preset: "full-stack" })).status).toBe("complete");
    expect(filesOn(team)).toEqual(expect.arrayContaining(Object.values(layout)));
    expect(team.onBranch(`${layout.backend}.stray`)).toBeUndefined();
    expect(team.cuesOf("backend")[0].news).toContain("MADE-BY-shared");
    expect(new Set(team.cuesOf("grill").map(({ task }) => task))).toEqual(new Set(Object.keys(layout)));
    expect(Object.keys(skillsOf(team.cuesOf("backend")[0]))).toEqual(["contract-first"]);
    expect(Object.keys(skillsOf(team.cuesOf("frontend")[0]))).toEqual(["contract-first", "accessible-ui"]);
    expect(sentTo(team, "frontend")).toContain("name: accessible-ui");
  },
);

const DATABASE = {
  ".gitignore": "*.db\n",
  "migrations/1.up.sql": "CREATE TABLE IF NOT EXISTS users (name TEXT);\n",
  "migrate.js": `const fs = require("node:fs");
const db = new (require("node:sqlite").DatabaseSync)("app.db");
const files = fs.readdirSync("migrations").filter((file) => file.includes(process.argv[2])).sort();
for (const file of files) db.exec(fs.readFileSync("migrations/" + file, "utf8"));\n`,
};

function migrationTeam(rollback) {
  const schema = {
    "migrations/2.up.sql": "ALTER TABLE users ADD COLUMN city TEXT;\n",
    "migrations/2.down.sql": rollback,
  };
  return scratchTeam({
    files: DATABASE,
    config: { commands: { migrate: "node migrate.js .up.", rollback: "node migrate.js .down." } },
    play(cue) {
      if (cue.role === "grill") return [report("APPROVED")];
      const files = cue.member === "schema" ? schema : { [`${scopeIn(cue)[0]}city.js`]: MODULE };
      return [...Object.entries(files).map(([file, text]) => writeFile(file, text)), done];
    },
  });
}

test("migration runs a real migration and its rollback before the others start", async () => {
  const team = await migrationTeam("ALTER TABLE users DROP COLUMN city;\n");
  expect((await team.run({ preset: "migration" })).status).toBe("complete");
  expect(filesOn(team)).toEqual(
    expect.arrayContaining(["migrations/2.down.sql", "src/api/city.js", "src/components/city.js"]),
  );
  expect(Object.keys(skillsOf(team.cuesOf("schema")[0]))).toEqual(["safe-migrations"]);
});

test.each([
  ["fails", "ALTER TABLE users DROP COLUMN town;\n", "no such column"],
  ["undoes nothing", "SELECT 1;\n", "duplicate column name"],
])("a rollback that %s keeps backend and frontend from starting", async (_, rollback, error) => {
  const team = await migrationTeam(rollback);
  const view = await team.run({ preset: "migration" });
  expect(statuses(view)).toEqual({ schema: "failed", backend: "pending", frontend: "pending" });
  expect(team.cues.map(({ member }) => member)).toEqual(["schema", "schema", "schema"]);
  expect(team.cues[1].news).toContain(error);
  expect(team.onBranch("migrations/2.up.sql")).toBeUndefined();
});

test.each([
  ["completed", "it.wide() === 6"],
  ["failed", "it.wide"],
])("testing holds real coverage to its target: %s", async (status, lastTest) => {
  const team = await scratchTeam({
    files: {
      "src/sums.js": `exports.one = () => 1;\nexports.wide = () => {\n  let sum = 0;\n${"  sum++;\n".repeat(6)}  return sum;\n};\n`,
    },
    config: { coverage: 90, commands: { coverage: "node --test --experimental-test-coverage" } },
    play({ role, task }) {
      if (role === "grill") return [report("APPROVED")];
      const text = specOf("sums", task === "target" ? lastTest : "it.one() === 1", task);
      const nested = task === "unit" || task === "e2e";
      return [
        writeFile(
          nested ? `tests/${task}/sums.test.js` : `tests/${task}.test.js`,
          nested ? text.replace("../", "../../") : text,
        ),
        done,
      ];
    },
  });
  const view = await team.run({ preset: "testing" });
  expect(statuses(view)).toEqual({ unit: "completed", e2e: "completed", coverage: "completed", target: status });
  expect(view.status).toBe(status === "failed" ? "failed" : "complete");
  expect(team.cuesOf("coverage")[1].news).toMatch(/Sent back.*the target is 90%/s);
  expect(team.onBranch("tests/target.test.js") !== undefined).toBe(status === "completed");
});

test("tdd lands the failing test only with the code that passes it", async () => {
  const team = await scratchTeam({
    play({ role }) {
      if (role === "red") return [writeFile("tests/limit.test.js", specOf("limit", "it === 1")), done];
      if (role !== "green") return undefined;
      expect(team.onBranch("tests/limit.test.js")).toBeUndefined();
      return [writeFile("src/limit.js", MODULE), done];
    },
  });
  expect((await team.run({ preset: "tdd" })).status).toBe("complete");
  expect(team.cues.map(({ role }) => role)).toEqual(["red", "green", "grill", "refactor"]);
  expect(filesOn(team)).toEqual(expect.arrayContaining(["tests/limit.test.js", "src/limit.js"]));
});

test("review reads uncommitted changes, and merges three reports", async () => {
  const at = (line, severity, title, file = "src/find.js") => ({ severity, title, file, line });
  const findings = {
    security: [
      at(2, "Critical", "SQL injection in find"),
      at(9, "Major", "The password is logged"),
      at(9, "Major", "Errors are swallowed"),
    ],
    quality: [
      at(2, "Major", "The query is open to injection", "./src/find.js"),
      at(10, "Major", "Password logged"),
      at(20, "Minor", "No test"),
    ],
    docs: [at(2, "Minor", "The comment is stale"), at(20, "Minor", "no test."), at(40, "Minor", "No test")],
  };
  const team = await scratchTeam({
    play: ({ member, news }) => [
      shell(/`(git diff \w+ HEAD)`/.exec(news)[1]),
      teamTool("report", { status: "DONE", summary: `REPORT-OF-${member}`, findings: findings[member] }),
    ],
  });
  team.put({ "src/find.js": "// UNTRACKED-LINE\n", "src/answer.js": "module.exports = 42; // EDITED-LINE\n" });
  const { code, stdout } = await team.cli("run", "--preset", "review", ...team.flags);
  expect(code).toBe(1);
  for (const member of Object.keys(findings)) {
    expect((await team.cli("log", "scratch", member)).stdout).toMatch(/EDITED-LINE.*UNTRACKED-LINE/s);
    expect(stdout).toContain(`REPORT-OF-${member}`);
  }
  expect(team.view().findings.map(({ line, title }) => `${line} ${title}`)).toEqual([
    "2 SQL injection in find",
    "9 The password is logged",
    "9 Errors are swallowed",
    "20 No test",
    "2 The comment is stale",
    "40 No test",
  ]);
  expect(stdout).toContain("Also from quality: The query is open to injection");
  expect(team.git("branch", "--list", "ropeteam/*")).toBe("");
  expect(team.git("status", "--short")).toBe("M src/answer.js\n?? src/find.js");
});

test("lead builds its own task graph, and hears only the results", async () => {
  const tasks = [
    { id: "a", do: "Write a." },
    { id: "b", do: "Write b.", after: ["a"] },
  ];
  const team = await scratchTeam({
    play({ role, task, n }) {
      if (role === "lead") return n === 1 ? [teamTool("add_tasks", { tasks })] : [done];
      return [writeFile(`src/${task}.js`, "// WORKING-NOTES\n"), report("DONE", { summary: `WROTE-${task}` })];
    },
  });
  expect((await team.run({ preset: "lead" })).status).toBe("complete");
  expect(team.cuesOf("lead")[1].news).toMatch(/WROTE-a.*WROTE-b/s);
  expect(sentTo(team, "lead")).not.toContain("WORKING-NOTES");
});
