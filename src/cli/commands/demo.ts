import { cp, mkdtemp, realpath, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { demoScript } from "../../demo/script.ts";
import { planTeam } from "../../planning/plan-team.ts";
import { conductTeam } from "../../team/conduct.ts";
import { createTeam } from "../../team/create.ts";
import { startScriptedModel } from "../../testing/index.ts";
import { indent, painter, print, progressPrinter } from "../../text/output.ts";
import { receiptText } from "../../text/summary.ts";
import { userGit } from "../../workspace/git.ts";
import { sandboxProblem } from "../../workspace/open-sandbox.ts";
import { EXIT_OF } from "../exit.ts";

const EXAMPLE = path.join(import.meta.dirname, "../../../examples/demo");
const IDENTITY = ["-c", "user.name=Ropeteam", "-c", "user.email=demo@ropeteam.invalid", "-c", "commit.gpgSign=false"];

export async function demo(flags: { keep?: boolean }): Promise<number> {
  const scratch = await realpath(await mkdtemp(path.join(os.tmpdir(), "ropeteam-demo-")));
  const cwd = path.join(scratch, "throttle");
  // None of the user's own config, roles or keys has a say here.
  const env = {
    PATH: [path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
    HOME: scratch,
    ROPETEAM_HOME: path.join(scratch, "state"),
  };
  const model = await startScriptedModel(demoScript);
  try {
    await cp(EXAMPLE, cwd, { recursive: true });
    const git = userGit(cwd, env);
    for (const args of [
      ["init", "-b", "main"],
      ["add", "."],
      [...IDENTITY, "commit", "-m", "Start"],
    ])
      await git(args);
    const sandbox = (await sandboxProblem()) === undefined;
    print(
      "This demo is scripted: no real model is called. The runtime, git and the tests are real,\n" +
        `and run on a scratch project${sandbox ? ", in the sandbox" : " (unconfined, as this machine has no sandbox)"}.\n\n` +
        '$ ropeteam run --preset tdd "Implement a rate limiter"\n',
    );
    const scripted = { agent: "builtin", model: "local/scripted", baseUrl: model.url };
    const plan = await planTeam({
      cwd,
      env,
      goal: "Implement a rate limiter",
      preset: "tdd",
      name: "rate-limiter",
      test: "node --test",
      sandbox,
      ...scripted,
    });
    const view = await conductTeam(await createTeam(plan, env), { env, onStep: progressPrinter(process.stdout) });
    process.stdout.write(`\n${receiptText(view, painter(process.stdout))}\n`);
    if (view.status !== "complete") return EXIT_OF[view.status];

    const log = await git(["log", "--format=%h %s", `main..${view.branch}`]);
    print(`\nOn the branch ${view.branch}:\n${indent(log.stdout.toString().trim())}`);
    print(
      '\nGreen said "All tests pass!" while one failed. The runtime ran the tests itself and sent\nthe failure back, so that version never reached the branch.',
    );
    print(
      flags.keep
        ? `\nLook around:\n  cd ${cwd} && export ROPETEAM_HOME=${env.ROPETEAM_HOME} && ropeteam status`
        : '\nTry it in a repository of yours:  ropeteam run "<goal>"',
    );
    return EXIT_OF[view.status];
  } finally {
    await model.close();
    if (!flags.keep) await rm(scratch, { recursive: true, force: true });
  }
}
