import { Hono } from "hono";
import type { Casting, Host } from "../executor/executor.ts";
import { limitBody, refused, tokenOf } from "./endpoint.ts";

type Caller = { Variables: Pick<Casting, "token" | "teamTools"> };

/** The team tools for agents in other processes, away from the conductor. `toolsOf` gives nothing for a stranger. */
export function memberRoutes(
  toolsOf: (token: string) => Casting["teamTools"] | undefined,
  call: Host["call"],
): Hono<Caller> {
  const app = new Hono<Caller>();
  app.onError((error, context) => context.json(refused(error.message), 400));
  app.use(async (context, next) => {
    const token = tokenOf(context);
    const teamTools = toolsOf(token);
    if (!teamTools) return context.json(refused("This token does not allow that."), 401);
    context.set("token", token);
    context.set("teamTools", teamTools);
    return next();
  }, limitBody);
  app.post("/call", async (context) => {
    const { tool, input } = await context.req.json();
    return context.json(await call(context.var.token, tool, input));
  });
  app.all("/mcp", async (context) => {
    const { token, teamTools } = context.var;
    const tools = teamTools.map((tool) => ({ ...tool, call: (input: unknown) => call(token, tool.name, input) }));
    return (await import("./mcp.ts")).serveMcp(tools, context.req.raw);
  });
  return app;
}
