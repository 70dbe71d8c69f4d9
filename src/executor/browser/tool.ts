import { z } from "zod";
import type { TeamTool } from "../../agents/driver.ts";
import { jsonSchemaOf, parseInput, tidy } from "../../conductor/inputs.ts";

const input = z.object({
  action: z.enum(["open", "read", "click", "type", "press", "back", "screenshot", "console"]),
  target: z
    .string()
    .optional()
    .describe(
      "For open: a path such as /login. For click and type: a ref from the page, such as e5, or a CSS selector.",
    ),
  text: z
    .string()
    .optional()
    .describe(
      "For type: the text, or the option to choose. For press: a key such as Enter. For screenshot: what it shows.",
    ),
});

export type BrowserInput = z.output<typeof input>;

export const BROWSER_TOOL: Omit<TeamTool, "call"> = {
  name: "browser",
  description:
    "Use the running app in a real browser. Each action gives the page as text. Screenshots go into the receipt. `console` gives errors, failed requests and the app's own output.",
  input: jsonSchemaOf(input),
};

export function parseBrowserInput(given: unknown): BrowserInput {
  return parseInput("The input of browser", input, tidy(given ?? {}, BROWSER_TOOL.input));
}
