import { once } from "node:events";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { needProgram } from "../support/programs.ts";

/** Starts the built command's dashboard in the team's project. */
export async function serve(team) {
  const run = team.cli("web");
  const [line] = await once(run.child.stdout, "data");
  return { url: new URL(String(line).trim()), run };
}

/** The dashboard in Chromium. The test fails if the page throws, breaks its own policy or asks another server. */
export async function browse(context, team, route, options = {}) {
  const executablePath = needProgram(context, "chromium");
  const [{ url, run }, browser] = await Promise.all([
    serve(team),
    chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] }),
  ]);
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && troubles.push(message.text()));
  page.on("request", (request) => request.url().startsWith(`${url.origin}/`) || troubles.push(request.url()));
  onTestFinished(async () => {
    await browser.close();
    expect(troubles).toEqual([]);
  });
  const go = (to) => page.goto(`${url}#/${to}`);
  await go(route);
  return {
    page,
    server: run.child,
    go,
    see: (text) => page.locator("main").getByText(text).filter({ visible: true }).first().waitFor(),
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    status: (word) => page.locator(".heading .badge").getByText(word, { exact: true }).waitFor(),
  };
}
