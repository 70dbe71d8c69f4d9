/** Inside a tag, text can neither close it nor open another, so it can never pass as somebody else's. */
export function tagged(tag: "message" | "quote", attributes: Record<string, string>, text: string): string {
  const head = Object.entries(attributes).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  return `<${tag}${head.join("")}>\n${text.replace(/<(?=[\s/]{0,20}(?:message|quote)\b)/gi, "&lt;")}\n</${tag}>`;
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
