import { expect, test } from "vitest";
import { z } from "zod";
import { configSchema } from "../../src/formats/config-schema.ts";
import { presetSchema } from "../../src/formats/preset-schema.ts";
import { runtimeSchema } from "../../src/formats/role-schema.ts";

// `vitest run tests/formats/schemas.test.ts -u` writes them anew.
test.for([
  ["config", configSchema],
  ["preset", presetSchema],
  ["role", runtimeSchema],
] as const)("schemas/%s.json is current", async ([name, schema]) => {
  const json = z.toJSONSchema(schema, { io: "input", target: "draft-7", reused: "ref" });
  const text = `${JSON.stringify({ title: `Ropeteam ${name}`, ...json }, null, 2)}\n`;
  await expect(text).toMatchFileSnapshot(`../../schemas/${name}.json`);
});
