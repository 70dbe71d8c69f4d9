import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { ToolResult } from "../agents/driver.ts";
import type { Seats } from "../agents/seats.ts";
import type { Conductor } from "../conductor/conductor.ts";
import type { Desk } from "../conductor/desk.ts";
import { TOO_LARGE } from "../conductor/inputs.ts";
import { outsider, perform, toolsOf } from "../conductor/perform.ts";
import { getMember } from "../core/lookup.ts";
import type { Member } from "../core/member.ts";
import { MAXIMUM } from "../core/plan.ts";
import { refuse } from "../core/refusal.ts";
import { sameSecret } from "../executor/same-secret.ts";
import { newToken } from "../workspace/environment.ts";
import { type Listening, listen } from "./listen.ts";

export interface Served {
  conductor: Conductor;
  desk: Desk;
  seats: Seats;
  stop(): void;
}

const accepted = (text: string): ToolResult => ({ text, refused: false });
export const refused = (text: string): ToolResult => ({ text, refused: true });

export const limitBody = bodyLimit({
  maxSize: MAXIMUM.fileBytes,
  onError: (context) => context.json(refused(TOO_LARGE), 413),
});

export function tokenOf(context: Context): string {
  return context.req.header("authorization")?.replace(/^Bearer /, "") ?? "";
}

/** The running team on loopback, for members in other processes and for the user's other commands. */
export async function openEndpoint(served: Served): Promise<Listening & { userToken: string }> {
  const userToken = newToken();
  return { ...(await listen(routes(served, userToken).fetch)), userToken };
}

type Caller = { Variables: { token: string; member?: Member } };

function routes({ conductor, desk, seats, stop }: Served, userToken: string): Hono<Caller> {
  const app = new Hono<Caller>();
  app.onError((error, context) => context.json(refused(error.message), 400));
  app.use(async (context, next) => {
    const token = tokenOf(context);
    const member = desk.memberOf(token);
    const allowed = member ? ["/call", "/mcp"].includes(context.req.path) : sameSecret(token, userToken);
    if (!allowed) return context.json(refused("This token does not allow that."), 401);
    context.set("token", token);
    context.set("member", member);
    return next();
  });
  app.use(limitBody);

  app.post("/call", async (context) => {
    const { tool, input, seat } = await context.req.json();
    const { token, member } = context.var;
    if (!member) return context.json(accepted(await perform(conductor, outsider(conductor.state, seat), tool, input)));
    const result = await desk.call(token, tool, input);
    if (result.endsTurn) seats.endTurn(member.name);
    return context.json(result);
  });
  app.all("/mcp", async (context) => {
    const { token, member = refuse("Only members have team tools here. Use `ropeteam mcp`.") } = context.var;
    const tools = toolsOf(conductor.state, member).map((tool) => ({
      ...tool,
      call: (input: unknown) => desk.call(token, tool.name, input),
    }));
    return (await import("./mcp.ts")).serveMcp(tools, context.req.raw);
  });
  app.post("/seat", async (context) => {
    const { member } = await context.req.json();
    return context.json(accepted(JSON.stringify(await seats.take(member, context.req.raw.signal))));
  });
  app.post("/leave-seat", async (context) => {
    seats.endTurn(getMember(conductor.state, (await context.req.json()).member).name);
    return context.json(accepted("That turn is over."));
  });
  app.post("/end-turn", async (context) => {
    const { seat, turn } = await context.req.json();
    const by = outsider(conductor.state, seat);
    if (by.turn === turn) await conductor.submit({ type: "endTurn", by });
    return context.json(accepted("That turn is over."));
  });
  app.post("/stop", (context) => {
    stop();
    return context.json(accepted("Stopping."));
  });
  return app;
}
