// Nothing leaves the browser, and values show only when the reviewer asks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileUrl, folderUrl, open, served } from "./harness.js";
import { plan, update } from "./plans.js";

test("hidden values show when asked for, and secrets and their copies never", async (t) => {
  const [hidden, secret] = ["hidden-canary", "secret-canary-0123"];
  const after = { tier: hidden, password: secret, output: `copy of ${secret}` };
  const output = plan(update("db", {}, after, { after_sensitive: { password: true } }));
  const verifier = await open(t);
  const shown = async () => {
    await verifier.unfoldWorking();
    const html = await verifier.page.locator("main").innerHTML();
    return [hidden, secret].filter((value) => html.includes(value));
  };
  await verifier.fill("stack", "shop");
  await verifier.choose("output", output);
  await verifier.choose("other", plan(update("db", {}, { tier: "other", password: "other", output: "other" })));
  assert.deepEqual(await shown(), []);
  await verifier.reveal();
  assert.deepEqual(await shown(), [hidden]);
  await verifier.choose("output", output);
  assert.deepEqual(await shown(), []);
});

test("a check asks for no other file and stores nothing", async (t) => {
  const verifier = await open(t, { url: folderUrl });
  await verifier.example();
  const before = served.length;
  await verifier.choose("output", plan());
  await verifier.reveal();
  assert.equal(served.length, before);
  assert.deepEqual(await verifier.page.context().storageState({ indexedDB: true }), { cookies: [], origins: [] });
  assert.equal(verifier.page.url(), folderUrl);
});

test("the policy stops a request from the page and from its workers", async (t) => {
  // The test's own server, which is another origin to the page in both forms.
  const elsewhere = `${folderUrl}elsewhere`;
  for (const url of [fileUrl, folderUrl.replace("127.0.0.1", "localhost")]) {
    const { page } = await open(t, { url, allowErrors: true });
    const results = await page.evaluate((target) => {
      const attempt = (to) =>
        fetch(to, { mode: "no-cors" }).then(
          () => "sent",
          () => "stopped",
        );
      const worker = new Worker(URL.createObjectURL(new Blob([`(${attempt})("${target}").then(postMessage)`])));
      return Promise.all([attempt(target), new Promise((done) => (worker.onmessage = ({ data }) => done(data)))]);
    }, elsewhere);
    assert.deepEqual(results, ["stopped", "stopped"]);
  }
  assert.ok(!served.includes("/elsewhere"));
});
