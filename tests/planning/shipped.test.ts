import { expect, test } from "vitest";
import { findPresets } from "../../src/formats/presets.ts";
import { CONFIG, project } from "./project.ts";

const config = { checks: { test: "node --test" }, commands: { migrate: "up", rollback: "down", coverage: "cover" } };

test.for([...findPresets("/nowhere", { HOME: "/nowhere" })])(
  "the preset %s plans in every mode",
  async ([preset, entry]) => {
    const repo = project({ [CONFIG]: config });
    for (const mode of [undefined, ...Object.keys(entry.read().preset.modes ?? {})]) {
      const plan = await repo.plan({ preset, mode });
      expect(JSON.stringify([plan.tasks, plan.members, plan.context]).match(/\{\w+\}/g)).toBeNull();
      expect(plan.warnings.filter((warning) => warning.includes("skill"))).toEqual([]);
    }
  },
);
