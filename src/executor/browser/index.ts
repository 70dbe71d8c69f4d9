import type { Seat, TeamTool, ToolResult } from "../../agents/driver.ts";
import { paragraphs } from "../../briefs/quote.ts";
import { post } from "../../server/client.ts";
import { listen } from "../../server/listen.ts";
import { memberRoutes } from "../../server/member-routes.ts";
import type { Host } from "../executor.ts";
import { sameSecret } from "../same-secret.ts";
import { BROWSER_TOOL } from "./tool.ts";
import { beginVisit, type Visit } from "./visit.ts";

/** The browser tool of one seat. */
export interface Browser {
  /** The seat, with the tool. */
  seat: Seat;
  /** Starts the app for a turn, and gives what the member is told about it. */
  begin(app: string | undefined): string;
  /** Ends the app and the browser. */
  end(): Promise<void>;
  close(): void;
}

/**
 * The tool must run beside the workspace, and the conductor may be on another machine. So the seat gets an endpoint of
 * its own, which answers `browser` and passes every other call on.
 */
export async function withBrowser(plain: Seat, host: Host): Promise<Browser> {
  const { token } = plain.endpoint;
  let visit: Visit | undefined;

  async function call(input: unknown): Promise<ToolResult> {
    if (!visit) return { text: "Your turn is over. Stop now.", refused: true };
    // A slow app is not the member's silence.
    const alive = setInterval(() => host.observe(token, { kind: "thinking" }), 5000);
    const { text, refused } = await visit.call(input).then(
      (text) => ({ text, refused: false }),
      (error: Error) => ({ text: error.message, refused: true }),
    );
    clearInterval(alive);
    host.observe(token, { kind: "thinking" });
    return { text: paragraphs(text, await host.takeMail(token).catch(() => undefined)), refused };
  }
  const teamTools: TeamTool[] = [...plain.teamTools, { ...BROWSER_TOOL, call }];

  const routes = memberRoutes(
    (given) => (sameSecret(given, token) ? teamTools : undefined),
    (_, tool, input) => (tool === BROWSER_TOOL.name ? call(input) : post(plain.endpoint, "/call", { tool, input })),
  );
  const { url, close } = await listen(routes.fetch);

  return {
    seat: { ...plain, teamTools, endpoint: { url, token } },
    begin(app) {
      visit = beginVisit(plain, app, (seen) => host.observe(token, { kind: "seen", seen }));
      return visit.notice;
    },
    async end() {
      const ending = visit?.end();
      visit = undefined;
      await ending;
    },
    close,
  };
}
