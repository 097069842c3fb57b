// The page is usable by keyboard and screen reader, in both themes and on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { open } from "./harness.js";

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 320],
]) {
  test(`${colorScheme} at ${width} pixels: axe finds nothing, and nothing overflows`, async (t) => {
    const verifier = await open(t, { colorScheme, viewport: { width, height: 800 } });
    const { page } = verifier;
    await page.evaluate(axe.source);
    const inspect = async () => {
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
      assert.deepEqual(
        violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)),
        [],
      );
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    };
    await inspect();
    await verifier.example("changed-plan.json");
    await verifier.reveal();
    await verifier.unfoldWorking();
    await inspect();
  });
}

test("the keyboard reaches a verdict, which is announced", async (t) => {
  const verifier = await open(t);
  const { page } = verifier;
  const tabTo = async (label) => {
    for (let presses = 0; presses < 30; presses++) {
      await page.keyboard.press("Tab");
      if ((await page.evaluate(() => document.activeElement.textContent)).includes(label)) return;
    }
    assert.fail(`Tab never reached ${label}`);
  };
  await tabTo("Load an example");
  await page.keyboard.press("Enter");
  await page.getByRole("status").filter({ hasText: "This output matches" }).waitFor();
  await tabTo("terraform_data.database");
  await page.keyboard.press("Enter");
  await page.getByText("The fingerprint takes").waitFor();
});
