import { once } from "node:events";
import { refuse } from "../../core/refusal.ts";
import { openDashboard } from "../../server/web/dashboard.ts";
import { here, print } from "../../text/output.ts";

export async function web({ port = 0 }: { port?: number }): Promise<void> {
  if (!Number.isInteger(port) || port < 0 || port > 65_535) refuse("--port takes a whole number up to 65535.");
  const dashboard = await openDashboard(here(), port);
  const interrupted = Promise.race([once(process, "SIGINT"), once(process, "SIGTERM")]);
  print(dashboard.url);
  process.stderr.write(
    "Open that address. Whoever has it can steer this project's teams. Ctrl+C ends the dashboard.\n",
  );
  await interrupted;
  dashboard.close();
}
