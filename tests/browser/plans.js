// Small tool outputs, written for the tests.

import { readFileSync } from "node:fs";

const example = (name) => readFileSync(new URL(`../../web-verifier/example/${name}`, import.meta.url), "utf8");
export const exampleRow = example("row.md");
export const examplePlan = example("plan.json");

const json = (value) => Buffer.from(JSON.stringify(value));

export function update(name, before, after, masks = {}) {
  const change = { actions: ["update"], before, after, ...masks };
  return { address: `thing.${name}`, mode: "managed", type: "thing", name, change };
}

export function plan(...changes) {
  return json({ format_version: "1.2", planned_values: {}, resource_changes: changes });
}

export function files(lists) {
  return json({ sluiceway_files: 1, ...lists });
}

const configMap = (tier) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\n  namespace: shop\ndata:\n  tier: ${tier}\n`;
const pulumiState = (tier) => ({ type: "cloud:Queue", inputs: { tier } });

/** One update from `basic` to `gold`, in each kind of output. */
export const oneUpdate = {
  "an OpenTofu plan": plan(update("db", { tier: "basic" }, { tier: "gold" })),
  "a files preview": files({ changes: [{ path: "motd", before: { content: "basic" }, after: { content: "gold" } }] }),
  "a kubectl diff": Buffer.from(
    `--- live\n+++ merged\n@@ -1,7 +1,7 @@\n${configMap("basic")
      .replace(/^(?=.)/gm, " ")
      .replace("   tier", "-  tier")}+  tier: gold\n`,
  ),
  "a Helm release": json({
    name: "web",
    namespace: "shop",
    info: {},
    manifest: configMap("gold"),
    previous: { info: { status: "deployed" }, manifest: configMap("basic") },
  }),
  "a Helm plugin diff": json([
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      namespace: "shop",
      name: "web",
      changeType: "MODIFY",
      resourceStatus: { oldExists: true, newExists: true },
      changes: [{ path: "data", field: "tier", change: "replace", oldValue: "basic", newValue: "gold" }],
    },
  ]),
  "a Pulumi preview": json({
    steps: [
      {
        op: "update",
        urn: "urn:pulumi:prod::shop::cloud:Queue::jobs",
        oldState: pulumiState("basic"),
        newState: pulumiState("gold"),
        diffReasons: ["tier"],
      },
    ],
    changeSummary: { update: 1 },
  }),
};
