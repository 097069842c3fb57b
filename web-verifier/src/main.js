// The page asks and draws. Every digest and verdict is the module's.

import { comparisonCard } from "./comparison.js";
import { Core } from "./core.js";
import { find } from "./dom.js";
import { Form } from "./form.js";
import { ResultView } from "./result.js";
import { messageCard, verdictCard } from "./verdict.js";
import { PAGE_SIZE, workingCards } from "./working.js";

/** @import { Inputs } from "./form.js" */
/** @import { Unreadable } from "./wire.js" */

const loading = Core.load();
const view = new ResultView();
const form = new Form(
  () => refresh(),
  () => refresh({ pause: 120 }),
);
const reveal = find("#reveal", HTMLInputElement);

let current = new AbortController();
/** @type {Inputs | undefined} */
let previous;

/** Checks what the form holds now, and drops the check that was under way. */
async function refresh({ pause = 0, skip = 0 } = {}) {
  current.abort();
  const { signal } = (current = new AbortController());
  view.wait();
  try {
    await new Promise((resolve) => setTimeout(resolve, pause));
    signal.throwIfAborted();
    const core = await loading;
    const inputs = await form.read(core, signal);
    signal.throwIfAborted();
    const newOutput = inputs.output !== previous?.output || inputs.other !== previous.other;
    // Asking to see one output's values is no leave to show the next one's.
    if (newOutput || inputs.drift !== previous?.drift || inputs.otherDrift !== previous.otherDrift)
      reveal.checked = false;
    previous = inputs;
    const parts = await check(core, inputs, skip, signal);
    signal.throwIfAborted();
    view.show(parts);
    if (newOutput && inputs.output instanceof File && (inputs.stack || inputs.other)) view.bringIntoView();
  } catch (error) {
    if (!signal.aborted) fail(error);
  }
}

/**
 * @param {Core} core
 * @param {Inputs} inputs
 * @param {number} skip
 * @param {AbortSignal} signal
 * @returns {Promise<Parameters<ResultView["show"]>[0]>}
 */
async function check(core, { stack, row, output, drift, other, otherDrift, key, hints, showValues }, skip, signal) {
  if (!output) return {};
  if (!showValues) {
    return { verdict: messageCard("warning", "The pasted config cannot be read", "Step 3 says why.") };
  }
  if (!stack && !other) {
    const next = "Paste the row in step 1, or type its stack id there. The id is part of every digest.";
    return { verdict: messageCard("neutral", "Which row is this the output of?", next) };
  }

  const onRead = (/** @type {number} */ share) =>
    share < 1 ? view.progress("Reading the output", share) : view.progress("Computing the digests");
  const explain = { reveal: reveal.checked, limit: PAGE_SIZE, skip: 0 };
  /** @type {Parameters<ResultView["show"]>[0]} */
  const parts = { revealable: true };

  if (stack) {
    const id = core.sha256?.slice(0, 16) ?? null;
    const request = { stack, row, core: id, hints, showValues, explain: { ...explain, skip } };
    const answer = await core.call("verify", request, [output, drift, key], { signal, onRead });
    if ("Err" in answer) return { verdict: unreadableCard("Nothing was checked", answer.Err) };
    parts.verdict = verdictCard(answer.Ok);
    parts.working = workingCards(answer.Ok.working, skip, turnTo);
  }
  if (other) {
    const outputs = [output, drift, other, otherDrift];
    const answer = await core.call("compare", { hints, showValues, explain }, outputs, { signal, onRead });
    parts.comparison = "Ok" in answer ? comparisonCard(answer.Ok) : unreadableCard("Nothing was compared", answer.Err);
  }
  return parts;
}

/** @param {number} skip */
async function turnTo(skip) {
  await refresh({ skip });
  const working = find("#working", HTMLElement);
  working.focus({ preventScroll: true });
  working.scrollIntoView();
}

/**
 * @param {string} headline
 * @param {Unreadable} why
 */
function unreadableCard(headline, { inDrift, cause, fix }) {
  return messageCard("warning", headline, inDrift ? `In the drift output: ${cause}` : cause, fix);
}

/** @param {unknown} error */
function fail(error) {
  const cause = error instanceof Error ? error.message : String(error);
  const next = "`sluiceway verify` makes the same check in a terminal.";
  view.show({ verdict: messageCard("warning", "The page could not do its work", cause, next) });
}

reveal.addEventListener("change", () => refresh());
for (const button of document.querySelectorAll("button")) {
  const { example, against } = button.dataset;
  if (example) button.addEventListener("click", () => form.loadExample(example, against).catch(fail));
}
addEventListener("hashchange", () => form.loadFragment());
form.loadFragment();

const moduleName = find("#module", HTMLElement);
loading.then(
  (core) => (moduleName.textContent = core.sha256 ?? "unknown: browsers compute it only over HTTPS or from a file"),
  (error) => {
    moduleName.textContent = "unknown: the module did not load";
    fail(error);
  },
);
