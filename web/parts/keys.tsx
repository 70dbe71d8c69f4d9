import { type ReactNode, useEffect } from "react";
import { link } from "../lib/route.ts";
import { Facts } from "./panel.tsx";

const HELP = {
  "1 … 9, 0": "Go to that tab",
  "j, k": "Next or previous row",
  Enter: "Open the row, or send what you typed",
  "/": "Go to the text box",
  Esc: "Leave the text box",
  t: "All teams",
  "?": "This list",
};

const all = (selector: string): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(selector)];

function onKey(event: KeyboardEvent): void {
  const { key } = event;
  const target = event.target as HTMLElement;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input:not([type=checkbox]), textarea, select")) {
    if (key !== "Escape") return;
    target.blur();
  } else if (key === "j" || key === "k") {
    const rows = all("main :is(a.row, a.node, td:first-child > a, summary)");
    rows[Math.max(0, rows.indexOf(target) + (key === "j" ? 1 : -1))]?.focus();
  } else if (/^\d$/.test(key)) all(".tabs a")[(Number(key) + 9) % 10]?.click();
  else if (key === "/") all("main :is([type=search], textarea)")[0]?.focus();
  else if (key === "?") document.getElementById("keys")?.togglePopover();
  else if (key === "t") location.hash = link();
  else return;
  event.preventDefault();
}

export function Keys(): ReactNode {
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <>
      <button type="button" className="quiet wide-only" popoverTarget="keys">
        Keys
      </button>
      <div id="keys" popover="auto">
        <Facts facts={HELP} />
      </div>
    </>
  );
}
