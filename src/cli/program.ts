// Every command and its help. The code behind one is loaded only when it is run.
import { Argument, Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { EXIT } from "./exit.ts";

const TEAM = "the team's name (default: the most recently active)";
const JSON_HELP = "print one JSON object on stdout";
const EPILOGUE = `
Exit codes: 0 complete, 1 failed, 2 bad input, 3 waiting for you, 130 interrupted.
New here? \`ropeteam demo\` shows a team at work, and needs no key.`;

function number(value: string): number {
  if (value.trim() === "" || Number.isNaN(Number(value.replace(/^\$/, ""))))
    throw new InvalidArgumentError("Give a number.");
  return Number(value.replace(/^\$/, ""));
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** A command's code gives its exit code, or nothing for 0. */
type Handler = (...input: never[]) => Promise<number | undefined> | Promise<void>;

export async function runProgram(argv: string[]): Promise<number> {
  let code: number = EXIT.ok;
  const use =
    (load: () => Promise<Handler>) =>
    async (...input: unknown[]): Promise<void> => {
      code = (await (await load())(...(input as never[]))) ?? EXIT.ok;
    };
  const program = new Command("ropeteam")
    .description("Runs a team of coding agents, and hands back a branch whose every gate really held.")
    .exitOverride()
    .showSuggestionAfterError()
    .addHelpText("after", EPILOGUE);
  for (const define of [starting, following, steering, finishing, settingUp]) define(program, use);
  try {
    if (argv[2] === "--version" || argv[2] === "-V") program.version((await import("../version.ts")).VERSION);
    else program.option("-V, --version", "print the version");
    await program.parseAsync(argv);
    return code;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
    throw error;
  }
}

type Use = (load: () => Promise<Handler>) => (...input: unknown[]) => Promise<void>;

function teammateMode(): Option {
  const help = "give each member a tmux pane; auto does inside tmux (default: in-process)";
  return new Option("--teammate-mode <mode>", help).choices(["auto", "in-process", "tmux"]);
}

function limiting(command: Command): Command {
  return command
    .option("--max-agents <n>", "members working at once (default: 4)", number)
    .option("--budget <usd>", "pause when the team has spent this much", number);
}

function conducting(command: Command): Command {
  return limiting(command)
    .addOption(teammateMode())
    .option("--detach", "run in the background")
    .option("--json", JSON_HELP);
}

function playing(command: Command): Command {
  return command
    .option("--agent <agent>", "claude, codex, gemini, opencode, builtin, seat, acp:<command> or exec:<command>")
    .option("--model <provider/id>", "the model for every member (default: by each role's tier)")
    .option("--effort <level>", "the reasoning effort for every member")
    .option("--base-url <url>", "replaces the model provider's endpoint")
    .option("--test <command>", "the test check (default: from the config, or detected)")
    .option("--temporal <address>", "run turns and checks on workers, through this Temporal server")
    .option("--no-sandbox", "let agents and checks run unconfined");
}

function forming(command: Command): Command {
  return playing(conducting(command))
    .option("--name <team>", "the team's name; its branch is ropeteam/<team> (default: from the goal)")
    .option("--dry-run", "print the proposal and change nothing")
    .option("-y, --yes", "approve the proposal, and nothing else");
}

function starting(program: Command, use: Use): void {
  program.commandsGroup("Start a team:");
  forming(program.command("run").argument("[goal]", "what the team is to do").description("run a team on a goal"))
    .option("--preset <name>", "the team's shape; see `ropeteam presets` (default: auto)")
    .option("--mode <mode>", "one of the preset's modes")
    .option("--increment [id]", "take the tasks from a SpecWeave increment (default: the active one)")
    .option("--spawn-request <file>", "take the members and tasks from a SPAWN REQUEST")
    .option("--spec <file>", "start from an existing spec")
    .option("--plan <file>", "start from an existing plan")
    .option("--skip <stage>", "leave out a task or a reviewer (repeatable)", repeated)
    .option("--add-role <role>", "add a reviewer or a member (repeatable)", repeated)
    .option("--remove-role <role>", "drop a role's tasks and reviews (repeatable)", repeated)
    .option("--until <condition>", "repeat the work until an evaluator says that this is met")
    .option("--base <ref>", "for review presets: what to compare with (default: the default branch)")
    .option("--path <path>", "for review presets: what to look at (repeatable)", repeated)
    .option("--criteria <text>", "what the lead should look for before it approves a plan")
    .option("--include-uncommitted", "start from your working files, not from HEAD")
    .option("--repair", "the checks fail now, and making them pass is the task")
    .option("--no-feedback", "unattended: skip the interview and the feedback gates")
    .option("--no-delegate", "let the lead edit and run commands too")
    .option("--min-score <0-6>", "how complete the interview must be (default: 4)", number)
    .option("--sonnet", "put every member on the middle tier, whatever its role or a spawn request says")
    .addHelpText(
      "after",
      '\nExamples:\n  ropeteam run "Add password reset"\n  ropeteam run --preset tdd "Implement a rate limiter"\n  ropeteam run --preset review --base main',
    )
    .action(use(async () => (await import("./commands/run.ts")).run));
  forming(
    program
      .command("ask")
      .argument("<role>", "see `ropeteam roles`")
      .argument("<question>")
      .argument("[paths...]", "what to look at"),
  )
    .description("ask one specialist about your changes, or any code")
    .option("--base <ref>", "what to compare with (default: the default branch)")
    .action(use(async () => (await import("./commands/run.ts")).ask));
  forming(
    program
      .command("debate")
      .argument("<question>")
      .description("have debaters argue a choice, and print a decision record"),
  )
    .option("--option <choice>", "a choice (repeatable; default: from the positions stated)", repeated)
    .option("--debaters <n>", "how many (default: 3)", number)
    .option("--position <text>", "what the next debater is to argue for (repeatable)", repeated)
    .option("--debater-agent <agent>", "the next debater's agent (repeatable)", repeated)
    .action(use(async () => (await import("./commands/run.ts")).debate));
  program
    .command("demo")
    .description("watch a team on an example project; needs no key")
    .option("--keep", "keep the scratch project, to look at")
    .action(use(async () => (await import("./commands/demo.ts")).demo));
}

function following(program: Command, use: Use): void {
  const look = async (): Promise<typeof import("./commands/look.ts")> => import("./commands/look.ts");
  program.commandsGroup("Follow it:");
  program
    .command("attach")
    .argument("[team]", TEAM)
    .argument("[member]", "open this member's conversation")
    .description("watch and steer a team, live")
    .addOption(teammateMode())
    .addOption(new Option("--pane", "be one of a view's panes").hideHelp())
    .action(use(async () => (await import("./commands/attach.ts")).attach));
  program
    .command("status")
    .argument("[team]", TEAM)
    .description("show how a team stands, with its receipt")
    .option("--json", JSON_HELP)
    .addOption(new Option("--markdown", "print the receipt as Markdown").conflicts("json"))
    .option("--note", "print the status note")
    .action(use(async () => (await look()).status));
  program
    .command("list")
    .description("list this project's teams")
    .option("--json", "print a JSON array")
    .action(use(async () => (await look()).list));
  program
    .command("log")
    .argument("[team]", TEAM)
    .argument("[member]", "show this member's conversation instead")
    .description("show what has happened")
    .option("--json", "print each step of the journal as a line of JSON")
    .action(use(async () => (await look()).log));
  program
    .command("cost")
    .argument("[team]", TEAM)
    .description("show what each member has spent")
    .option("--json", JSON_HELP)
    .action(use(async () => (await look()).cost));
  program
    .command("web")
    .description("serve the dashboard on this machine, and print its address")
    .option("--port <port>", "default: a free one", number)
    .action(use(async () => (await import("./commands/web.ts")).web));
}

function steering(program: Command, use: Use): void {
  const steer = async (): Promise<typeof import("./commands/steer.ts")> => import("./commands/steer.ts");
  program.commandsGroup("Steer it:");
  program
    .command("answer")
    .argument("<team>")
    .argument("<question>", "its id, such as q1")
    .argument("<text...>")
    .description("answer a question")
    .allowUnknownOption()
    .action(use(async () => (await steer()).answer));
  program
    .command("send")
    .argument("<team>")
    .argument("<member>", 'a name, or "*" for all')
    .argument("<text...>")
    .description("message a member; a busy one gets it at its next tool call")
    .allowUnknownOption()
    .action(use(async () => (await steer()).send));
  program
    .command("add")
    .argument("<team>")
    .argument("[task]", "what to do; leave it out to add only a member")
    .description("add a task or a member")
    .option("--id <id>", "the task's id")
    .option("--role <role>", "default: engineer")
    .option("--member <name>", "who does it; a new name adds a member")
    .option("--after <id>", "a task to wait for (repeatable)", repeated)
    .option("--owns <path>", "what it may change (repeatable)", repeated)
    .option("--review <role>", "who must approve it (repeatable)", repeated)
    .option("--plan-first", "it is read-only until its plan is approved")
    .option("--agent <agent>", "a new member's agent")
    .option("--model <provider/id>", "a new member's model")
    .action(use(async () => (await steer()).add));
  program
    .command("stop")
    .argument("[team]", TEAM)
    .argument("[member]", "wind down only this member")
    .description("stop a team; it can be resumed")
    .action(use(async () => (await steer()).stop));
  conducting(
    program
      .command("resume")
      .argument("[team]", TEAM)
      .description("go on with a team that stopped, crashed or was waiting"),
  )
    .option("--wait", "stay when the team needs you, as a detached team does")
    .addOption(new Option("-y, --yes", "there is nothing to approve, but scripts pass it").hideHelp())
    .action(use(async () => (await import("./commands/resume.ts")).resume));
  conducting(
    program
      .command("retry")
      .argument("[team]", TEAM)
      .argument("[task]", "default: every failed task")
      .argument("[guidance]", "what to do differently")
      .description("reopen a failed task, with its work"),
  ).action(use(async () => (await import("./commands/resume.ts")).retry));
  program
    .command("seat")
    .argument("<team>")
    .argument("[member]", "default: any seat that is open")
    .description("play a member of a team run with --agent seat")
    .option("--done", "end the turn that you hold without a report")
    .option("--json", JSON_HELP)
    .action(use(async () => (await steer()).seat));
  program
    .command("tool")
    .argument("[name]", "leave it out to list them")
    .argument("[json]", 'its input, or "-" to read it from stdin')
    .description("call a team operation, as a member or as yourself")
    .option("--team <team>", TEAM)
    .action(use(async () => (await import("./commands/tool.ts")).tool));
}

function finishing(program: Command, use: Use): void {
  const finish = async (): Promise<typeof import("./commands/finish.ts")> => import("./commands/finish.ts");
  program.commandsGroup("Take its work:");
  program
    .command("verify")
    .argument("[team]", TEAM)
    .description("run the checks again on a clean copy of the branch")
    .option("--json", JSON_HELP)
    .action(use(async () => (await finish()).verify));
  program
    .command("sync")
    .argument("[team]", TEAM)
    .description("land the base branch's newer commits on the team branch")
    .option("--from <ref>", "default: the branch that the team started from")
    .option("--json", JSON_HELP)
    .action(use(async () => (await finish()).sync));
  program
    .command("merge")
    .argument("[team]", TEAM)
    .description("sync, then fast-forward your branch to the team's")
    .option("--partial", "merge what has landed although the team is not complete")
    .action(use(async () => (await finish()).merge));
  program
    .command("pr")
    .argument("[team]", TEAM)
    .description("sync, push the team branch, and open a pull request with the receipt")
    .option("--watch", "turn failed CI and review comments into tasks, and push the fixes")
    .option("--interval <seconds>", "how often --watch looks (default: 30)", number)
    .option("--draft", "open it as a draft")
    .option("--partial", "propose what has landed although the team is not complete")
    .action(use(async () => (await import("./commands/pr.ts")).pr));
  program
    .command("delete")
    .argument("<team>")
    .description("remove a team's record, workspaces and branch")
    .option("--keep-branch", "leave its branch")
    .option("-y, --yes", "do not ask, although unmerged work goes with it")
    .action(use(async () => (await finish()).remove));
  const storage = async (): Promise<typeof import("./commands/storage.ts")> => import("./commands/storage.ts");
  program
    .command("saved")
    .argument("[team]", TEAM)
    .description("list the work that members left, landed or not, and how to get it")
    .option("--json", "print a JSON array")
    .action(use(async () => (await storage()).saved));
  program
    .command("gc")
    .description("free disk space in all projects; no work is lost, and teams can be resumed")
    .option("--json", JSON_HELP)
    .action(use(async () => (await storage()).gc));
}

function settingUp(program: Command, use: Use): void {
  const setUp = async (): Promise<typeof import("./commands/set-up.ts")> => import("./commands/set-up.ts");
  program.commandsGroup("Set up:");
  program
    .command("doctor")
    .description("check git, the sandbox and each agent")
    .action(use(async () => (await import("./commands/doctor.ts")).doctor));
  program
    .command("init")
    .description("write .ropeteam/config.yaml from what is detected; none is required")
    .action(use(async () => (await setUp()).init));
  playing(
    limiting(program.command("mcp").description("let Claude Code, Codex or another MCP client lead teams, over stdio")),
  )
    .option("--project <folder>", "the repository to work in (default: the current folder)")
    .option("--no-feedback", "unattended: skip the interview and the feedback gates")
    .addOption(new Option("-y, --yes", "start the client's teams without asking you").env("ROPETEAM_MCP_YES"))
    .option("--allow-answers", "let the client answer your questions for you, except those about limits")
    .option("--wait-limit <seconds>", "the longest that one wait may block (default: by the client)", number)
    .action(use(async () => (await import("./commands/mcp.ts")).mcp));
  program
    .command("roles")
    .argument("[name]", "print this role's file")
    .description("list the roles: yours and the shipped")
    .option("--json", "print a JSON array")
    .option("--save <team>", "save the roles that this team drafted as agent files")
    .action(use(async () => (await setUp()).roles));
  const completion = async (): Promise<typeof import("./commands/completion.ts")> => import("./commands/completion.ts");
  program
    .command("completion")
    .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish"]))
    .description("print a shell's completion script")
    .action(use(async () => (await completion()).completion));
  program
    .command("__complete", { hidden: true })
    .argument("[words...]")
    .action(use(async () => (await completion()).complete));
  program
    .command("worker")
    .description("run turns and checks for the teams of a cluster; needs ROPETEAM_CLUSTER_KEY")
    .requiredOption("--temporal <address>", "the Temporal server, as host:port")
    .option("--slots <n>", "turns at once (default: 4)", number)
    .option("--agent <agent>", "serve only this agent (repeatable; default: all that are here)", repeated)
    .option("--copy-from <folder>", "where the `copy` files, such as .env, are (default: the current folder)")
    .option("--name <name>", "how status shows it (default: from the host's name)")
    .action(use(async () => (await import("./commands/worker.ts")).worker));
  const presets = program.command("presets").description("list, show or copy presets");
  presets
    .command("list", { isDefault: true })
    .argument("[name]", "show only this one")
    .description("list them")
    .option("--json", "print a JSON array")
    .action(use(async () => (await setUp()).presets));
  presets
    .command("show")
    .argument("<name>")
    .description("show one as a graph")
    .action(use(async () => (await setUp()).show));
  presets
    .command("copy")
    .argument("<name>")
    .argument("[new-name]")
    .description("copy one into the project, for editing")
    .action(use(async () => (await setUp()).copy));
}
