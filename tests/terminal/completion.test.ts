import { expect, test } from "vitest";
import { needProgram } from "../support/programs.ts";
import { scratchTeam } from "../support/team.ts";
import { openTerminal } from "./tmux.ts";

test("candidates come from the command definitions and the project", async () => {
  const team = await scratchTeam({ tasks: [{ id: "ada" }], files: { ".ropeteam/presets/s$(id).yaml": "tasks: []" } });
  await team.create();
  const cases = [
    [["at"], ["attach"]],
    [["_"], []],
    [["run", "--teammate"], ["--teammate-mode"]],
    [["run", "--teammate-mode", "t"], ["tmux"]],
    [
      ["run", "--yes", "--preset", "s"],
      ["scratch", "secure", "squad", "standard"],
    ],
    [["run", "--preset=td"], ["--preset=tdd"]],
    [["run", "--preset", "=", "td"], ["tdd"]],
    [["run", "--name", ""], []],
    [["ask", "skep"], ["skeptic"]],
    [["presets", "show", "td"], ["tdd"]],
    [["attach", "--teammate-mode", "auto", "scratch", ""], ["ada"]],
    [["attach", "gone", ""], []],
  ];
  for (const [words, names] of cases) {
    const { stdout, stderr } = await team.cli("__complete", "--", ...words);
    expect([words, stdout.match(/^[^\t\n]+/gm) ?? [], stderr]).toEqual([words, names, ""]);
  }
});

test.for([
  ["bash", ["--norc"], 'eval "$(ropeteam completion bash)"'],
  ["zsh", ["-f"], 'autoload -U compinit; compinit -D -u; eval "$(ropeteam completion zsh)"'],
  ["fish", ["--no-config"], "ropeteam completion fish | source"],
])("Tab completes in %s", async ([name, flags, load], context) => {
  const shell = [needProgram(context, name), ...flags];
  const team = await scratchTeam({ tasks: [{ id: "ada" }] });
  await team.create();
  const terminal = openTerminal(context, team, { shell });
  terminal.enter(`${load}; printf '%s\\n' load''ed`);
  await terminal.sees(/^loaded/m);
  for (const [typed, completed] of [
    ["ropeteam resume scr", /resume scratch/],
    ["ropeteam run --preset full", /--preset full-stack/],
    ["ropeteam run --spec packa", /--spec package\.json/],
  ]) {
    terminal.press("C-u", typed, "Tab");
    await terminal.sees(completed);
  }
});
