import { oneLine } from "../squad-text.ts";

/** Text for a heading, a field or a list item. It opens no block, tag or comment; its code spans stay. */
export function inline(text: string): string {
  return oneLine(text)
    .replace(/(?<!`)`[^`]+`(?!`)|[\\`<|]/g, (found) => (found.length > 1 ? found : `\\${found}`))
    .replace(/^(?:[#>+=~_[-]|\*(?!\*\w))/, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");
}

export function cell(text: string): string {
  return oneLine(text).replace(/[\\`<|[\]]/g, "\\$&");
}

/** Text for a section. Its paragraphs and flat lists stay; headings, fences and rules become text. */
export function paragraphs(text: string): string {
  const lines = text.split(/\r\n?|\n/).map((line) => {
    const [marker = ""] = /^(?:[-*]|\d{1,9}\.) (?=\S)/.exec(line.trim()) ?? [];
    return marker + inline(line.trim().slice(marker.length));
  });
  return (
    lines
      .join("\n")
      .replace(/\n{3,}/g, "\n\n")
      .trim() || "None"
  );
}

export function bullets(items: string[]): string {
  return items.length > 0 ? items.map((item) => `- ${inline(item)}`).join("\n") : "None";
}

export function page(...blocks: string[]): string {
  return `${blocks.join("\n\n")}\n`;
}

/** Gives new text the line ends of the file that it joins. */
export function withLineEnds(text: string, of: string): string {
  return of.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}
