// The conductor as a worker's executor and agents see it.

import { createHash } from "node:crypto";
import { EventEmitter } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { maskSecrets } from "../conductor/inputs.ts";
import type { Casting, Host } from "../executor/executor.ts";
import { refused } from "../server/endpoint.ts";
import { listen } from "../server/listen.ts";
import { memberRoutes } from "../server/member-routes.ts";
import type { Link } from "./link.ts";
import type { ToConductor, ToWorker } from "./protocol.ts";

const CUT_OFF = "This machine has lost the team, so nothing that you do here counts. Stop now.";

export interface Relaying {
  link: Link<ToConductor>;
  /** The team's folder on this machine. */
  dir: string;
  /** Masks this machine's secrets, which the conductor does not know. */
  redact(text: string): string;
  /** The turn's workspace is in place. */
  onTurn(job: string): void;
  /** A report stands even if this machine is lost next, so the work that it speaks of must be saved first. */
  beforeReport(member: string): Promise<void>;
}

export async function openRelay(relaying: Relaying): Promise<Host & { close(): void }> {
  const { link, redact } = relaying;
  const castings = new Map<string, Casting>();
  const mail = new EventEmitter();
  const withSkills = skillFetcher(relaying);
  async function adopt<Cast extends Casting>(casting: Cast): Promise<Cast> {
    castings.set(casting.token, casting);
    return withSkills(casting);
  }
  const call: Host["call"] = async (token, tool, input) => {
    try {
      if (tool === "report") await relaying.beforeReport(castings.get(token)?.member ?? "");
      return await link.ask("call", token, tool, maskSecrets(input, redact));
    } catch (error) {
      return refused(link.closed.aborted ? CUT_OFF : (error as Error).message);
    }
  };
  link.serve({ mail: (token) => void mail.emit(token) } satisfies Partial<ToWorker>);
  return {
    ...(await listen(memberRoutes((token) => castings.get(token)?.teamTools, call).fetch)),
    call,
    casting: async (member) => adopt(await link.ask("casting", member)),
    async openTurn(job) {
      const orders = await link.ask("openTurn", job);
      if (orders) relaying.onTurn(job);
      return orders && adopt(orders);
    },
    takeMail: (token) => link.ask("takeMail", token).catch(() => undefined),
    onMail(token, listener) {
      mail.on(token, listener);
      link.tell("listen", token, true);
      return () => link.tell("listen", token, mail.off(token, listener).listenerCount(token) > 0);
    },
    brief: (token) => link.ask("brief", token).catch(() => CUT_OFF),
    permit: (token, request) =>
      link
        .ask("permit", token, { ...request, command: request.command && redact(request.command) })
        .catch(() => ({ allowed: false, reason: CUT_OFF })),
    observe: (token, activity) => link.tell("observe", token, maskSecrets(activity, redact) as typeof activity),
  };
}

/** Copies a member's skills from the conductor's disk, and points its instructions at the copies. */
function skillFetcher({ link, dir }: Relaying): <Cast extends Casting>(casting: Cast) => Promise<Cast> {
  const copies = new Map<string, Promise<string>>();
  async function copy(folder: string): Promise<string> {
    const here = path.join(dir, "skills", createHash("sha256").update(folder).digest("hex").slice(0, 12));
    for (const { name, mode, base64 } of await link.ask("skill", folder)) {
      await mkdir(path.dirname(path.join(here, name)), { recursive: true });
      await writeFile(path.join(here, name), base64, { encoding: "base64", mode });
    }
    return here;
  }
  return async (casting) => {
    const readable: string[] = [];
    let { instructions } = casting;
    for (const folder of casting.readable) {
      const copied = copies.get(folder) ?? copy(folder);
      copies.set(folder, copied);
      const here = await copied;
      readable.push(here);
      instructions = instructions.replaceAll(`${folder}/`, () => `${here}/`);
    }
    return { ...casting, instructions, readable };
  };
}
