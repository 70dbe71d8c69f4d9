import { refuse } from "../../core/refusal.ts";
import { checkRequest } from "../../planning/request.ts";
import type { Settings } from "../../server/stdio/connection.ts";
import { serveLead } from "../../server/stdio/serve.ts";
import { requireFolder } from "../../team/folders.ts";
import { VERSION } from "../../version.ts";

type Flags = Omit<Settings, "request"> & Omit<Settings["request"], "cwd" | "env"> & { project?: string };

export async function mcp({ project = ".", yes, allowAnswers, waitLimit, ...flags }: Flags): Promise<void> {
  const request = { ...flags, cwd: requireFolder(project), env: process.env };
  checkRequest(request);
  if (waitLimit !== undefined && !(waitLimit >= 1 && waitLimit <= 86_400))
    refuse("--wait-limit must be from 1 to 86400 seconds.");
  serveLead({ request, yes, allowAnswers, waitLimit }, VERSION);
}
