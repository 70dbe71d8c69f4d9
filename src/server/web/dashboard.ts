import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { parseInput } from "../../conductor/inputs.ts";
import { MAXIMUM } from "../../core/plan.ts";
import { Refusal, refuse } from "../../core/refusal.ts";
import { detachTeam } from "../../team/detach.ts";
import { findTeam, type Place, type TeamFolder } from "../../team/folders.ts";
import { operate, stopTeam } from "../../team/operate.ts";
import { readTeam } from "../../team/read.ts";
import { receiptOf } from "../../views/receipt.ts";
import { type Listening, listen } from "../listen.ts";
import { conversationSource } from "./conversation-source.ts";
import { changedFiles, patchOf, rangeInput } from "./diffs.ts";
import { guard } from "./guard.ts";
import { listSource } from "./list-source.ts";
import { live } from "./live.ts";
import { teamSource } from "./team-source.ts";

const BUILT = path.join(import.meta.dirname, "../../../dist/web");
const ASSETS = { "app.js": "text/javascript", "app.css": "text/css", "app.svg": "image/svg+xml" };

/** Serves the dashboard of the project around `place.cwd`. The address that it gives holds the token. */
export async function openDashboard(place: Place, port = 0): Promise<Listening> {
  const token = randomBytes(24).toString("base64url");
  const app = new Hono();
  app.onError((error, context) => context.text(error.message, error instanceof Refusal ? 400 : 500));
  app.use(guard(token));
  app.get("/", async (context) => {
    const page = await readFile(path.join(BUILT, "index.html"), "utf8");
    return context.html(page.replace(/"\/app\.\w+/g, `$&?token=${token}`));
  });
  for (const [file, type] of Object.entries(ASSETS)) {
    app.get(`/${file}`, async (context) =>
      context.body(await readFile(path.join(BUILT, file), "utf8"), 200, { "content-type": `${type}; charset=utf-8` }),
    );
  }
  app.route("/api/teams", teamRoutes(place));
  const { url, close } = await listen(app.fetch, port).catch((error: NodeJS.ErrnoException) =>
    refuse(`Port ${port} cannot be used (${error.code}). Give another with --port, or leave it out for a free one.`),
  );
  return { url: `${url}/?token=${token}`, close };
}

function teamRoutes(place: Place): Hono {
  const { env } = place;
  const team = (context: Context): TeamFolder => findTeam(place, context.req.param("team"));
  const tooLarge = `The input is over ${MAXIMUM.fileBytes / 2 ** 20} MB.`;
  const app = new Hono();
  app.use(bodyLimit({ maxSize: MAXIMUM.fileBytes, onError: (context) => context.text(tooLarge, 413) }));

  app.get("/", (context) => live(context, (wake) => listSource(place, wake)));
  app.get("/:team", (context) => live(context, (wake) => teamSource(team(context), wake)));
  app.get("/:team/conversation", (context) =>
    live(context, (wake) => conversationSource(team(context), context.req.query("member") ?? "", wake)),
  );
  app.get("/:team/receipt", (context) => context.json(receiptOf(readTeam(team(context)))));
  app.get("/:team/screenshots/:file{[0-9a-f]+\\.png}", async (context) => {
    const png = await readFile(path.join(team(context).dir, "screenshots", context.req.param("file")));
    return context.body(png, 200, { "content-type": "image/png" });
  });
  app.get("/:team/diff", async (context) => {
    const { file, ...query } = context.req.query();
    const [folder, range] = [team(context), parseInput("The range", rangeInput, query)];
    return context.json(await (file ? patchOf(folder, env, range, file) : changedFiles(folder, env, range)));
  });

  app.post("/:team/operations/:name", async (context) => {
    const input = await context.req.json().catch(() => refuse("Send the operation's input as JSON."));
    return context.json(await operate(team(context), context.req.param("name"), input));
  });
  app.post("/:team/stop", async (context) => context.json(await stopTeam(team(context))));
  app.post("/:team/resume", async (context) => {
    await detachTeam(team(context), env);
    return context.json(true);
  });
  return app;
}
