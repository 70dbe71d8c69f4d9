// What a member is told when a gate sends its work back.
import { MAXIMUM } from "./plan.ts";
import type { Feedback, Finding, RaisedFinding } from "./task.ts";
import type { Evidence } from "./trials.ts";

const bullets = (lines: string[]): string => {
  const more = lines.length > 50 ? [`and ${lines.length - 50} more`] : [];
  return [...lines.slice(0, 50), ...more].map((line) => `- ${line}`).join("\n");
};

export function describeFailure({ name, command, verdict, exitCode, ms }: Evidence): string {
  const how =
    verdict === "timed-out"
      ? `did not finish within ${Math.round(ms / 1000)} s`
      : verdict === "broken"
        ? "could not run"
        : `failed${exitCode ? ` with exit code ${exitCode}` : ""}`;
  return `The check "${name}" (${command}) ${how}`;
}

export function describeFinding({ id, severity, title, file, line, detail }: RaisedFinding): string {
  const place = file ? ` (${file}${line ? `:${line}` : ""})` : "";
  return `${id ? `${id} ` : ""}${severity}: ${title}${place}${detail ? `. ${detail}` : ""}`;
}

export const FEEDBACK = {
  check: (evidence: Evidence, merged = false): Feedback => ({
    kind: "gate",
    title: describeFailure(evidence),
    detail: evidence.output,
    advice:
      (merged ? "It ran on your work merged with the team's newer commits, which your workspace now has. " : "") +
      (evidence.verdict === "timed-out"
        ? "Find what hangs or never exits, and fix it."
        : "Fix the cause and run the command yourself. It runs on a clean copy, without ignored files."),
  }),
  scope: (violations: string[], base: string): Feedback => ({
    kind: "gate",
    title: "The change touches files outside the task's scope",
    detail: bullets(violations),
    advice: `Delete the added files and restore the others (git checkout ${base.slice(0, 12)} -- <path>). If you need one of them, ask with request_file.`,
  }),
  rebuilt: (): Feedback => ({
    kind: "gate",
    title: "Your workspace was deleted",
    detail: "",
    advice: "It now holds your last saved files. See what is missing (git status), and do that again.",
  }),
  excess: (paths: string[]): Feedback => ({
    kind: "gate",
    title: `The change is too large: it may have ${MAXIMUM.newFiles} new files, and ${MAXIMUM.changedBytes / 2 ** 20} MB of changed files`,
    detail: bullets(paths),
    advice: "If these are generated or downloaded, delete them or add them to .gitignore. Otherwise report BLOCKED.",
  }),
  markers: (paths: string[]): Feedback => ({
    kind: "gate",
    title: "Conflict markers are left in the change",
    detail: bullets(paths),
    advice: "Resolve each conflict so that both sides' intent is kept, and remove the markers.",
  }),
  noTests: (): Feedback => ({
    kind: "gate",
    title: "The change adds or changes no test",
    detail: "",
    advice: "Write tests for the behaviour that is missing, where the project's test command finds them.",
  }),
  notRed: (results: Evidence[]): Feedback => ({
    kind: "gate",
    title: "The new tests already pass, and they must fail",
    detail: results.map(({ output }) => output).join("\n"),
    advice: "Test behaviour that does not exist yet, and make sure that the test command runs your tests.",
  }),
  unproven: (hasTests: boolean): Feedback => ({
    kind: "gate",
    title: hasTests ? "The regression tests also pass on the code before the fix" : "The fix has no regression test",
    detail: "",
    advice:
      "Add a test that fails on the old code and passes now. If none is possible, report with noRegressionTest set to the reason.",
  }),
  hook: (name: "TaskCompleted" | "TeammateIdle", evidence: Evidence): Feedback => ({
    kind: name === "TeammateIdle" ? "idle" : "gate",
    title: `The ${name} hook ${evidence.exitCode === 2 ? "refused" : "did not pass"} (${evidence.command})`,
    detail: evidence.output,
    advice: "Do what it asks.",
  }),
  findings: (findings: Finding[]): Feedback => ({
    kind: "review",
    title: "Review found problems",
    detail: bullets(findings.map((finding) => `${describeFinding(finding)} [${finding.reviewer}]`)),
    advice: "Fix every Critical and Major finding. Say in your summary what you did about each.",
  }),
  conflict: (paths: string[]): Feedback => ({
    kind: "conflict",
    title: "The change conflicts with work that landed first",
    detail: bullets(paths),
    advice:
      "Your workspace now holds both, with conflict markers where git could place them. Edit these files so that both sides' intent is kept. No git command is needed.",
  }),
  oneSided: (paths: string[]): Feedback => ({
    kind: "conflict",
    title: "A conflict was resolved by dropping one side whole",
    detail: bullets(paths),
    advice:
      "Each of these is now exactly your version or exactly HEAD's. Compare with `git diff HEAD`, and bring back what the other side needs. If dropping it is right, say why in your summary.",
  }),
  guidance: (by: string, text: string, about?: Feedback): Feedback => ({
    kind: "guidance",
    title: about?.title ?? "The task is reopened",
    detail: about?.detail ?? "",
    advice: text ? `Guidance from ${by}: ${text}` : (about?.advice ?? "Carry on from the work so far."),
  }),
};
