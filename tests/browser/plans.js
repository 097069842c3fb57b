// Small OpenTofu plans, written for the tests.

import { readFileSync } from "node:fs";

const example = (name) => readFileSync(new URL(`../../web-verifier/example/${name}`, import.meta.url), "utf8");
export const exampleRow = example("row.md");
export const examplePlan = example("plan.json");

export function update(name, before, after, masks = {}) {
  const change = { actions: ["update"], before, after, ...masks };
  return { address: `thing.${name}`, mode: "managed", type: "thing", name, change };
}

export function plan(...changes) {
  return Buffer.from(JSON.stringify({ format_version: "1.2", planned_values: {}, resource_changes: changes }));
}
