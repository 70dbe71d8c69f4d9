import { expect, onTestFinished, test } from "vitest";
import { Journal } from "../../src/conductor/journal.ts";
import { stopTeam } from "../../src/team/operate.ts";
import { sightOf } from "../../src/team/screenshots.ts";
import { done, report, scratchTeam, shell, specOf, writeFile } from "../support/team.ts";
import { browse } from "./dashboard.ts";

test("it follows a live run from the list to the diff, and takes an answer", async (context) => {
  const team = await scratchTeam({
    tasks: [{ id: "colour" }, { id: "after", after: ["colour"] }],
    play({ task, n }) {
      if (task !== "colour") return;
      if (n === 1) return [report("NEEDS_CONTEXT", { summary: "Which colour?" })];
      return [writeFile("src/colour.js", 'const colour = "teal";\nmodule.exports = colour;\n'), done];
    },
  });
  const { page, go, see, status } = await browse(context, team, "");
  await see("This project has no teams");
  const running = team.run({}, { wait: true });
  await page.getByRole("link", { name: /scratch/ }).click();

  const question = page.getByRole("article", { name: "Question q1" });
  expect(await question.textContent()).toContain("Which colour?");
  await page.keyboard.press("/");
  await page.keyboard.type("Teal, 100%");
  await page.keyboard.press("Enter");
  await status("complete");
  expect(await question.count()).toBe(0);
  expect((await running).decisions).toMatchObject([{ answer: "Teal, 100%", by: "user" }]);
  expect(team.cuesOf("colour")[1].news).toContain("Teal, 100%");

  await page.keyboard.press("5");
  await page.locator(".lane.critical i.waiting").waitFor();
  expect(await page.locator(".lane.critical").count()).toBe(2);
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  expect(await page.locator(".patch .added .hljs-string").textContent()).toBe('"teal"');
  await page.locator("summary", { hasText: "node --test" }).click();
  await see("pass 1");

  await go("scratch/changes");
  await see("module.exports = colour;");
  await go("scratch/receipt");
  await see(team.view().tasks[0].commit.slice(0, 7));
});

test("markup from an agent stays text in every view, and none is wider than a phone", async (context) => {
  const markup = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>`;
  const file = "src/<em class=planted>.html";
  const findings = [{ severity: "Minor", title: markup, file: markup, detail: "w".repeat(400) }];
  const team = await scratchTeam({
    tasks: [{ id: "constructor", review: ["skeptic"] }, { id: "asks" }],
    play({ role, task }) {
      if (role === "skeptic") return [report("APPROVED", { summary: markup, findings })];
      if (task === "asks") return [report("BLOCKED", { summary: markup })];
      return {
        text: markup,
        calls: [writeFile(file, markup), shell(`cat '${file}'`), report("DONE", { summary: markup })],
      };
    },
  });
  await team.run({ goal: markup });
  const { page, go, see } = await browse(context, team, "", { viewport: { width: 375, height: 700 } });
  const showing = ["overview", "inbox", "tasks/constructor", "members/constructor", "changes", "findings"];
  for (const view of [...showing, "tasks", "graph", "timeline", "receipt", "cost"]) {
    await go(`scratch/${view}`);
    await page.locator(".tabs [aria-current]", { hasText: view.split("/")[0] }).waitFor();
    await see(showing.includes(view) ? markup : "constructor");
    expect(await page.locator("main :is(img, script, .planted), h1 *").count(), view).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(375);
  }
  expect(await page.title()).toBe("scratch · Ropeteam");
});

test("it interrupts and messages a member, and stops the team", async (context) => {
  const team = await scratchTeam({
    tasks: [{ id: "slow" }],
    play: ({ n }) => ({ text: n === 1 ? "This takes a while." : "Changing course.", calls: [shell("sleep 100")] }),
  });
  await team.create();
  const running = team.resume({ wait: true });
  const { page, see, press, status } = await browse(context, team, "scratch/members/slow");
  await see("This takes a while.");
  await press("Interrupt");
  await see(/^interrupted$/);
  await page.getByLabel("Message slow").fill("Use the other table.");
  await press("Send");
  await see("Changing course.");
  await page.getByRole("log").getByText("Use the other table.").waitFor();
  expect(team.cuesOf("slow")[1].news).toContain("Use the other table.");
  await press("Stop");
  await status("stopped");
  expect((await running).status).toBe("stopped");
});

test("for a team at rest it shows why a task failed, and approves, skips, resumes and retries", async (context) => {
  const broken = (name) => [
    writeFile(`src/${name}.js`, "module.exports = 1;\n"),
    writeFile(`tests/${name}.test.js`, specOf(name, "it === 2", `${name} is two`)),
    done,
  ];
  const team = await scratchTeam({
    tasks: [
      { id: "mend" },
      { id: "spare", after: ["mend"] },
      { id: "go", ask: "decision", role: undefined, member: undefined },
    ],
    play: ({ task, news }) =>
      news.includes("Make it two") ? [writeFile("src/mend.js", "module.exports = 2;\n"), done] : broken(task),
  });
  await team.run();
  onTestFinished(() => stopTeam(team.folder()));
  const { page, go, see, press, status } = await browse(context, team, "scratch");
  const failure = page.getByRole("article", { name: "Failed task mend" });
  expect(await failure.textContent()).toMatch(/3 attempts · holds up 1 task.*mend is two/s);
  await press("Approve");
  await page.getByRole("article", { name: "Question q1" }).waitFor({ state: "detached" });

  await go("scratch/tasks/spare");
  page.once("dialog", (dialog) => dialog.accept());
  await press("Skip");
  await see("Skipped by the user");
  await press("Resume");
  await status("failed");

  await go("scratch/inbox");
  await page.getByLabel("Guidance for a retry").fill("Make it two.");
  await press("Retry");
  await status("complete");
  expect(team.onBranch("src/mend.js")).toBe("module.exports = 2;\n");
  expect(team.view().tasks).toMatchObject([{}, { status: "skipped" }, { result: { approved: true } }]);
});

test("it shows a cluster's workers and a member's screenshots, and says when the server has gone", async (context) => {
  const team = await scratchTeam({
    tasks: [{ id: "form" }],
    play: () => [writeFile("form.html", "<form></form>\n"), done],
  });
  await team.run();
  const { page, go, see, server } = await browse(context, team, "scratch", { colorScheme: "dark" });
  await see("ropeteam merge scratch");
  const seen = { png: (await page.screenshot()).toString("base64"), caption: "The form", url: "http://localhost/" };
  const worker = { name: "spare", status: "lost", slots: 4, busy: 0, agents: ["builtin"], lastSeen: Date.now() };
  const events = [
    { type: "WorkerSeen", worker, changed: true },
    { type: "BrowserUsed", task: "form", by: "form", sight: sightOf(team.folder(), seen, String) },
  ];
  const journal = Journal.open(team.folder().journal);
  journal.append([{ at: Date.now(), events }]);
  journal.close();
  await see("0 of 4 busy");

  await go("scratch/tasks/form");
  const picture = page.getByRole("img", { name: "The form" });
  expect(await picture.evaluate((image) => image.decode().then(() => image.naturalWidth))).toBe(1280);
  server.kill();
  await see("does not answer");
});
