import type { Reader } from "./tally.ts";

const TAG = /<!\[CDATA\[|\]\]>|<(\/?)(testsuites?|testcase|failure|error|skipped)\b((?:[^<>"']|"[^<"]*"|'[^<']*')*)>/g;
const OPEN_TAG = /<(?:testsuite|testcase|failure|error|skipped)\b[^<]*$/y;
const LONGEST_TAG = 64 * 1024;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** Scans for tags, since printed XML comes amid other output and need not be well formed. */
export const junit: Reader = (tally) => {
  let rest = "";
  let isData = false;
  let suites = 0;
  let passed = 0;
  let test: { name: string; marks: Set<string> } | undefined;

  function read(tag: string, opens: boolean, closes: boolean, attributes: string): void {
    if (tag.startsWith("testsuite")) {
      suites = Math.max(0, suites + Number(opens) - Number(closes));
      if (suites > 0) return;
      tally.sum(passed);
      passed = 0;
    } else if (tag !== "testcase") test?.marks.add(tag);
    else if (opens) {
      const name = ["classname", "name"].flatMap((key) => attribute(attributes, key) || []).join(" > ");
      test = { name, marks: new Set() };
    }
    if (tag !== "testcase" || !closes || !test) return;
    if (test.marks.size === 0) passed++;
    else if (!test.marks.has("skipped")) tally.fail(test.name);
    test = undefined;
  }

  return (line) => {
    if (!rest && !line.includes("<") && !isData) return;
    const text = rest + line;
    let end = 0;
    for (const match of text.matchAll(TAG)) {
      const [whole, slash, tag, attributes = ""] = match;
      end = match.index + whole.length;
      if (!tag) isData = suites > 0 && whole !== "]]>";
      else if (!isData) read(tag, !slash, Boolean(slash) || attributes.endsWith("/"), attributes);
    }
    OPEN_TAG.lastIndex = Math.max(end, text.lastIndexOf("<"));
    const open = OPEN_TAG.exec(text)?.[0];
    rest = open && open.length < LONGEST_TAG ? `${open} ` : "";
  };
};

function attribute(attributes: string, key: string): string {
  const value = new RegExp(`\\s${key}=(["'])(.*?)\\1`).exec(attributes)?.[2] ?? "";
  return value.replace(/&(\w+);/g, (whole, name: string) => ENTITIES[name] ?? whole);
}
