// The answer, in the module's own words.

import { badge, code, element, prose } from "./dom.js";

/** @import { Child, Tone } from "./dom.js" */
/** @import { Check, Report } from "./wire.js" */

/** @type {Record<Report["outcome"], Tone>} */
const OUTCOME_TONES = { match: "good", mismatch: "bad", inconclusive: "warning", "no-row": "neutral" };
/** @type {Record<Check["status"], Tone>} */
const STATUS_TONES = { matches: "good", differs: "bad", "not-on-row": "neutral", "cannot-check": "neutral" };

/**
 * @param {Tone} tone
 * @param {string} headline
 * @param {Child[]} lines
 */
export function banner(tone, headline, ...lines) {
  const words = element("div", {}, element("h2", {}, ...prose(headline)), ...lines);
  return element("div", { className: `banner ${tone}` }, badge(tone), words);
}

/**
 * A card for when there is no verdict.
 * @param {Tone} tone
 * @param {string} headline
 * @param {string[]} sentences
 */
export function messageCard(tone, headline, ...sentences) {
  const lines = sentences.map((sentence) => element("p", {}, ...prose(sentence.replace(/[^.?]$/, "$&."))));
  return element("section", { className: "card flush" }, banner(tone, headline, ...lines));
}

/** @param {Report} report */
export function verdictCard(report) {
  const format = document.querySelector(`#format [value="${report.format}"]`)?.textContent ?? report.format;
  const subject = element("p", {}, code(report.stack), ` · ${report.summary} · ${format}`);
  const card = element(
    "section",
    { className: "card flush" },
    banner(OUTCOME_TONES[report.outcome], report.headline, subject),
    element("ul", { className: "checks" }, ...report.checks.map(checkLine)),
    remarks(report.outcome === "mismatch" ? "Likely causes" : "Why", "ol", report.causes),
    remarks("Good to know", "ul", report.notices),
  );
  card.dataset.outcome = report.outcome;
  return card;
}

/** @param {Check} check */
function checkLine(check) {
  const tone = STATUS_TONES[check.status];
  const digest = (/** @type {string} */ side, /** @type {string | null} */ digits) =>
    digits ? [element("dt", {}, side), element("dd", { className: side }, code(digits))] : [];
  const [status, why] = check.words.split(": ");
  const line = element(
    "li",
    { className: tone },
    badge(tone),
    element(
      "div",
      {},
      element("h3", {}, check.name, " ", element("span", { className: "status" }, status)),
      element("p", { className: "note" }, ...prose(why ? `${check.covers}: ${why}` : check.covers)),
    ),
    (check.row ?? check.computed) &&
      element("dl", {}, ...digest("row", check.row), ...digest("computed", check.computed)),
  );
  Object.assign(line.dataset, { check: check.name, status: check.status });
  return line;
}

/**
 * @param {string} heading
 * @param {"ol" | "ul"} kind
 * @param {string[]} sentences
 */
function remarks(heading, kind, sentences) {
  const list = element(kind, {}, ...sentences.map((sentence) => element("li", {}, ...prose(sentence))));
  return sentences.length > 0 && element("div", { className: "remarks" }, element("h3", {}, heading), list);
}
