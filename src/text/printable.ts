/** Text that cannot steer a terminal: colours are dropped, and every other control character shows as a mark. */
export function printable(text: string): string {
  return text
    .replace(/\p{Cc}\[[\d;]*m|\r(?=\n)/gu, "")
    .replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}
