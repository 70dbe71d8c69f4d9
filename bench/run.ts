// Runs the benchmarks, each in a process of its own, and prints one table. Usage: npm run bench [names…]
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { type Figure, meets } from "./support/figure.ts";
import type { Measured } from "./support/measure-one.ts";

const SCRIPTS = ["run", "chaos"];
const HEADINGS = ["Measure", "Value", "Unit", "Target", ""];

const known = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(".ts"))
  .map((file) => path.basename(file, ".ts"))
  .filter((name) => !SCRIPTS.includes(name));
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark called ${unknown.join(" or ")}. Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

const lines: (string | string[])[] = [HEADINGS];
const load = os.loadavg()[0]?.toFixed(1);
for (const name of names) {
  console.error(`Measuring ${name}…`);
  const measured = await measureAlone(name);
  if (!measured) process.exitCode = 1;
  if (measured && "figures" in measured) lines.push(`\n${name}`, ...measured.figures.map(rowOf));
  else lines.push(`\n${name}: ${measured ? `skipped, ${measured.skipped}` : "failed, with the error above"}`);
}
console.log(
  `\n${os.availableParallelism()} × ${os.cpus()[0]?.model}, load ${load} at the start, Node ${process.version}`,
);
console.log("Models are scripted: these figures say nothing of the quality or the bill of a real one.\n");
console.log(tableOf(lines));

async function measureAlone(name: string): Promise<Measured | undefined> {
  const child = fork(new URL("support/measure-one.ts", import.meta.url), [import.meta.resolve(`./${name}.ts`)]);
  let measured: Measured | undefined;
  child.on("message", (message: Measured) => {
    measured = message;
  });
  await once(child, "close");
  return measured;
}

function rowOf({ measure, value, unit, target }: Figure): string[] {
  // JSON turns a figure that could not be taken into null.
  const number = value ?? Number.NaN;
  const shown = number.toLocaleString(
    "en",
    number < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
  return [`  ${measure}`, shown, unit, target ?? "", target ? (meets(number, target) ? "met" : "NOT MET") : ""];
}

function tableOf(all: (string | string[])[]): string {
  const rows = all.filter((line) => typeof line !== "string");
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string => cell[column === 1 ? "padStart" : "padEnd"](widths[column] ?? 0);
  return all.map((line) => (typeof line === "string" ? line : line.map(pad).join("  ").trimEnd())).join("\n");
}
