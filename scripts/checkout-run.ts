// The scripted run in the screenshot: some work lands, one task is sent back, and one member needs the user.
import { type ModelRequest, type Reply, shell, teamTool, writeFile } from "../src/testing/index.ts";

const task = (id: string, member: string, words: string, after: string[] = [], more = {}): object => ({
  id,
  role: "engineer",
  member,
  do: words,
  after,
  ...more,
});

export const TASKS = [
  task("money", "core", "Add a money type that counts in cents."),
  task("cart", "core", "Total a cart's lines.", ["money"], { review: ["skeptic"] }),
  task("tax", "backend", "Work out tax by region.", ["money"]),
  task("coupons", "pricing", "Apply one coupon to a cart.", ["money"]),
  task("payments", "backend", "Charge the card, once for each order.", ["cart", "tax"]),
  task("refunds", "pricing", "Refund all or part of an order.", ["coupons"]),
  task("form", "frontend", "Build the checkout form.", ["cart"]),
  task("journey", "frontend", "Test a purchase from cart to receipt.", ["payments", "refunds", "form"]),
];

const CART = `/** The total of a cart, in cents. */
export function total(lines) {
  let sum = 0;
  for (const { price, quantity = 1 } of lines) {
    if (quantity < 1) throw new RangeError("A line needs a quantity of 1 or more.");
    sum += price * quantity;
  }
  return sum;
}
`;

const TAX_TEST = `import assert from "node:assert/strict";
import test from "node:test";
import { tax } from "../src/tax.js";

test("tax is rounded to a cent", () => assert.equal(tax(999, 0.2), 200));
`;

const report = (status: string, summary: string, more = {}): ReturnType<typeof teamTool> =>
  teamTool("report", { status, summary, ...more });

function deliver(id: string, code: string, summary: string, ...first: ReturnType<typeof shell>[]): Reply {
  return {
    text: `I will write src/${id}.js, then run the tests.`,
    calls: [...first, writeFile(`src/${id}.js`, code), shell("node --test"), report("DONE", summary)],
  };
}

/** Never settles for the tasks that are still being worked on in the picture. */
export function checkoutScript({ role, task, news }: ModelRequest): Reply | Promise<Reply> {
  if (news.trimEnd().endsWith("End your turn now.")) return "I have reported.";
  if (role === "skeptic") {
    const findings = [{ severity: "Minor", title: "An empty cart has no test", file: "src/cart.js", line: 2 }];
    return { calls: [report("APPROVED", "The total is right for every line that I tried.", { findings })] };
  }
  if (task === "money")
    return deliver(task, "export const cents = (amount) => Math.round(amount * 100);\n", "Count in cents.");
  if (task === "cart") return deliver(task, CART, "Total a cart, and refuse empty lines.");
  if (task === "coupons")
    return deliver(task, "export const apply = (sum, off) => Math.max(0, sum - off);\n", "Apply a coupon.");
  if (task === "tax") {
    return news.includes("Sent back")
      ? deliver(task, "export const tax = (sum, rate) => Math.round(sum * rate);\n", "Round tax to a cent.")
      : deliver(
          task,
          "export const tax = (sum, rate) => sum * rate;\n",
          "Add tax.",
          writeFile("test/tax.test.js", TAX_TEST),
        );
  }
  if (task === "refunds")
    return {
      calls: [
        report(
          "NEEDS_CONTEXT",
          "When part of an order is refunded, is its coupon shared out over the lines, or forfeited?",
        ),
      ],
    };
  return new Promise(() => {});
}
