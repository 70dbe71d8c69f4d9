import { type Diagnosis, examine } from "../../team/examine.ts";
import { here, painter, print, type Tone } from "../../text/output.ts";
import { EXIT } from "../exit.ts";

const MARKS: Record<Diagnosis["verdict"], [Tone, string]> = {
  ok: ["good", "✓"],
  absent: ["dim", "–"],
  problem: ["bad", "✗"],
};

export async function doctor(): Promise<number> {
  const paint = painter(process.stdout);
  const all: Diagnosis[] = [];
  for await (const diagnosis of examine(here())) {
    const { subject, verdict, text } = diagnosis;
    process.stdout.write(
      `${paint(...MARKS[verdict])} ${subject.padEnd(9)} ${paint(verdict === "absent" ? "dim" : "plain", text.trim())}\n`,
    );
    all.push(diagnosis);
  }
  const hasAgent = all.some(
    ({ subject, verdict }) => verdict === "ok" && subject !== "project" && subject !== "sandbox",
  );
  if (!hasAgent) print("\nNo agent is ready. Install one, or set a provider's key. `ropeteam demo` needs neither.");
  return hasAgent && all.every(({ verdict }) => verdict !== "problem") ? EXIT.ok : EXIT.failed;
}
