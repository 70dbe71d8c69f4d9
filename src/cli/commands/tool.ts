import { text } from "node:stream/consumers";
import { refuse } from "../../core/refusal.ts";
import { post } from "../../server/client.ts";
import { printable } from "../../text/printable.ts";
import { EXIT } from "../exit.ts";

/** Inside a member's turn it acts as that member. Anywhere else it acts as the user. */
export async function tool(
  name: string | undefined,
  json: string | undefined,
  flags: { team?: string },
): Promise<number> {
  const input = parse(json === "-" ? await text(process.stdin) : (json ?? "{}"));
  const { ROPETEAM_URL: url, ROPETEAM_TOKEN: token } = process.env;
  if (!url || !token) return asUser(name, input, flags.team);
  const result = await post({ url, token }, "/call", { tool: name ?? "", input });
  // Messages must arrive whole, so they are made safe only for a terminal.
  const stream = result.refused ? process.stderr : process.stdout;
  stream.write(`${stream.isTTY ? printable(result.text) : result.text}\n`);
  return result.refused ? EXIT.failed : EXIT.ok;
}

function parse(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    return refuse(
      `The input is not JSON: ${(error as Error).message}. If it has quotes or many lines, give - and pipe it in.`,
    );
  }
}

async function asUser(name: string | undefined, input: unknown, team: string | undefined): Promise<number> {
  const { here, print } = await import("../../text/output.ts");
  if (name === undefined) {
    const { toolsFor } = await import("../../conductor/perform.ts");
    print(
      toolsFor("user")
        .map((each) => `${each.name}: ${each.description}\n  ${JSON.stringify(each.input)}`)
        .join("\n"),
    );
    return EXIT.ok;
  }
  const [{ findTeam }, { operate }] = await Promise.all([
    import("../../team/folders.ts"),
    import("../../team/operate.ts"),
  ]);
  print(await operate(findTeam(here(), team), name, input));
  return EXIT.ok;
}
