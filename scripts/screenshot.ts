// Makes docs/dashboard.png from a scripted run: `npm run build && node scripts/screenshot.ts`.
import path from "node:path";
import { planTeam } from "../src/planning/plan-team.ts";
import { conductTeam } from "../src/team/conduct.ts";
import { createTeam } from "../src/team/create.ts";
import { startScriptedModel } from "../src/testing/index.ts";
import { checkoutScript, TASKS } from "./checkout-run.ts";
import { openStage } from "./stage.ts";

const { place, url, browser, close } = await openStage(TASKS);
const model = await startScriptedModel(checkoutScript);
const stopping = new AbortController();
let running: Promise<unknown> | undefined;
try {
  const plan = await planTeam({
    ...place,
    goal: "Add checkout to the shop (a scripted run)",
    name: "checkout",
    preset: "checkout",
    test: "node --test",
    sandbox: true,
    agent: "builtin",
    model: "anthropic/claude-sonnet-5-6",
    baseUrl: model.url,
  });
  running = conductTeam(await createTeam(plan, place.env), { env: place.env, signal: stopping.signal });
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
  await page.goto(`${url}#/checkout`);
  for (const text of ["backend starts", "frontend starts"].map((words) => new RegExp(`(payments|form) ${words}`)))
    await page.getByText(text).waitFor({ timeout: 120_000 });
  await page.getByRole("article", { name: "Question q1" }).waitFor();
  await page.screenshot({ path: path.join(import.meta.dirname, "../docs/dashboard.png") });
} finally {
  stopping.abort();
  await running;
  await Promise.all([model.close(), close()]);
}
