// Output as people really have it.

import assert from "node:assert/strict";
import { truncateSync } from "node:fs";
import { test } from "node:test";
import { open, sandbox } from "./harness.js";
import { examplePlan, exampleRow, plan, update } from "./plans.js";

test("however the output was saved, it matches", async (t) => {
  const verifier = await open(t);
  await verifier.fill("row", exampleRow);
  const pretty = JSON.stringify(JSON.parse(examplePlan), null, 2).replaceAll("\n", "\r\n");
  const utf16 = Buffer.from(`\ufeff${pretty}`, "utf16le");
  const logged = `[command]/usr/bin/tofu show -json plan\n${examplePlan}\n::debug::exitcode: 0\n`;
  for (const saved of [utf16, Buffer.from(utf16).swap16(), Buffer.from(`\ufeff${pretty}`), Buffer.from(logged)]) {
    await verifier.choose("output", saved);
    assert.equal((await verifier.verdict()).outcome, "match");
  }
});

test("output is dropped, pasted or typed", async (t) => {
  const verifier = await open(t);
  const { page } = verifier;
  const drop = async (selector, bytes) => {
    const dataTransfer = await page.evaluateHandle(
      (content) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(content)], "dropped"));
        return transfer;
      },
      [...bytes],
    );
    await page.locator(selector).dispatchEvent("drop", { dataTransfer });
  };
  const matchesThenRemove = async () => {
    await page.locator("[data-outcome=match]").waitFor();
    await page.locator("#output").getByRole("button", { name: "Remove" }).click();
    await page.locator("#welcome").waitFor();
  };
  await drop("#row", Buffer.from(`\ufeff${exampleRow}`, "utf16le"));
  for (const target of ["#output .picker", "footer"]) {
    await drop(target, Buffer.from(examplePlan));
    await matchesThenRemove();
  }

  await page.locator("#output").getByRole("button", { name: "Paste text" }).click();
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, examplePlan);
  await matchesThenRemove();

  await page.locator("#output").getByRole("button", { name: "Paste text" }).click();
  await page.getByLabel("Tool output, as text").fill(examplePlan);
  await page.locator("[data-outcome=match]").waitFor();
});

test("unreadable output takes the last verdict away and says why", async (t) => {
  const verifier = await open(t);
  await verifier.example();
  const oversized = sandbox().write("huge.json", examplePlan);
  truncateSync(oversized, 3e9);
  for (const [output, cause] of [
    [Buffer.from(examplePlan.slice(0, 2000)), /cut/],
    [Buffer.from(examplePlan + examplePlan), /more than one|several|2 /],
    [Buffer.from("PK\x03\x04tfplan"), /show -json/],
    [Buffer.from('{"version":4,"terraform_version":"1.11.5","serial":1,"lineage":"a","resources":[]}'), /state/],
    [plan(update("db", {}, JSON.parse("[".repeat(200) + "]".repeat(200)))), /128/],
    [Buffer.alloc(0), /empty/],
    [oversized, /256 MiB/],
  ]) {
    await verifier.choose("output", output);
    assert.equal(await verifier.verdict(), null);
    assert.match(await verifier.text(), cause);
    assert.doesNotMatch(await verifier.text(), /terraform_data|no changes/);
  }
});

test("names stay text", async (t) => {
  const name = "<img src=x onerror=alert(1)>";
  const verifier = await open(t);
  await verifier.fill("stack", name);
  await verifier.choose("output", plan(update(name, { [name]: 1 }, { [name]: `${name}\u202e` })));
  await verifier.choose("other", plan(update(name, { [name]: 1 }, { [name]: 2 })));
  await verifier.reveal();
  await verifier.unfoldWorking();
  assert.ok((await verifier.text("#working")).includes(`thing.${name}`));
  assert.ok((await verifier.text("#working")).includes(`${name}\\u{202e}`));
  assert.equal(await verifier.page.locator("img").count(), 0);
});

test("a huge plan shows progress, leaves the page alive and is drawn a page at a time", async (t) => {
  const filler = "x".repeat(3300);
  const changes = Array.from({ length: 10_000 }, (_, n) => update(`r${n}`, { n, filler }, { n: -n - 1, filler }));
  const path = sandbox().write("huge.json", plan(...changes));
  const verifier = await open(t);
  const { page } = verifier;
  await verifier.fill("stack", "shop");
  await page.evaluate(() => {
    const label = document.querySelector("#progress label");
    window.framesWhileComputing = 0;
    requestAnimationFrame(function count() {
      const busy = document.querySelector("#result").ariaBusy === "true";
      if (busy && label.textContent.startsWith("Computing")) window.framesWhileComputing++;
      requestAnimationFrame(count);
    });
  });
  await verifier.choose("output", path);
  assert.ok((await page.evaluate(() => window.framesWhileComputing)) > 1);
  assert.match(await verifier.text(), /1 to 100 of 10,000 changes/);
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByText("101 to 200 of 10,000 changes").waitFor();
});
