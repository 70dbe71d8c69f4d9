// Runs one benchmark for bench/run.ts, and sends it the figures or the reason for skipping.
import { findProgram } from "../../tests/support/programs.ts";
import type { Figure } from "./figure.ts";

export type Measured = { figures: Figure[] } | { skipped: string };

const { needs = [], measure }: { needs?: string[]; measure(): Promise<Figure[]> } = await import(process.argv[2] ?? "");
const missing = needs.filter((program) => !findProgram(program));
const measured: Measured =
  missing.length > 0 ? { skipped: `${missing.join(", ")} not installed` } : { figures: await measure() };
process.send?.(measured, () => process.exit());
