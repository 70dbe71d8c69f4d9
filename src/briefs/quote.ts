/** Inside a tag, text can neither close it nor open another, so it can never pass as somebody else's. */
export function tagged(tag: "message" | "quote", attributes: Record<string, string>, text: string): string {
  const head = Object.entries(attributes).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  return `<${tag}${head.join("")}>\n${text.replace(/<(?=[\s/]*(?:message|quote)\b)/gi, "&lt;")}\n</${tag}>`;
}

/** A task from a pull request holds quotes of CI and of GitHub's users. To pass as those would gain a member nothing. */
const OPENING = /<(?!quote from="(?:ci|github:[^\s"<>]+)">)(?=\s*(?:message|quote)\b)/gi;

/** For text outside a tag that a member may have written. Only a tag that names a sender matters there. */
export function plain(text: string): string {
  return /\bfrom\s*=/i.test(text) ? text.replace(OPENING, "&lt;") : text;
}

/** A section with no quote in it. */
export function plainSection(title: string, body: Parameters<typeof section>[1]): string {
  return plain(section(title, body));
}

export function quote(from: string, text: string): string {
  return tagged("quote", { from }, text);
}

export function section(title: string, body: (string | false | undefined)[] | string | undefined): string {
  const text = [body].flat().filter(Boolean).join("\n");
  return text && `## ${title}\n${text}`;
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
