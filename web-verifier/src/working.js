// How the digests come about: each change, and the exact text that is hashed.

import { code, copyButton, counted, disclosure, element, note, prose, table } from "./dom.js";

/** @import { Tone } from "./dom.js" */
/** @import { Change, Entry, ExplainedChange, HashedText, Working } from "./wire.js" */

/** How many changes are drawn at once, and how many entries of each. */
export const PAGE_SIZE = 100;

const READ_THE_ROW = "Digests are held against the row's marker, not its words. Read these against the row.";

/** @type {Record<Change["op"], Tone>} */
const OP_TONES = { create: "good", update: "warning", replace: "bad", delete: "bad", none: "neutral" };

/**
 * @param {Working} working
 * @param {number} skip How many changes come before these.
 * @param {(skip: number) => void} turnTo
 */
export function workingCards(working, skip, turnTo) {
  const details = working.details.map(({ address, sealed }) =>
    disclosure(address, [tag("neutral", "detail"), code(address)], () => entryTable("The seal takes", sealed)),
  );
  const changes = [...working.changes.map(changeSection), ...details];
  const texts = working.texts.map((text) =>
    disclosure(text.name, [element("span", {}, text.name), digits(text.digest)], () => hashedText(text)),
  );
  return [
    changes.length > 0 && listCard("The changes", note(READ_THE_ROW), ...changes, pager(working, skip, turnTo)),
    listCard("The text that is hashed", ...texts),
  ];
}

/**
 * @param {string} heading
 * @param {import("./dom.js").Child[]} items
 */
function listCard(heading, ...items) {
  return element("section", { className: "card flush listing" }, element("h2", {}, heading), ...items);
}

/**
 * @param {Working} working
 * @param {number} skip
 * @param {(skip: number) => void} turnTo
 */
function pager({ changes, leftOff }, skip, turnTo) {
  const end = skip + changes.length;
  const button = (/** @type {string} */ label, /** @type {number} */ to) =>
    element("button", { type: "button", onclick: () => turnTo(to) }, label);
  return (
    skip + leftOff > 0 &&
    element(
      "div",
      { className: "actions" },
      note(`${(skip + 1).toLocaleString("en")} to ${end.toLocaleString("en")} of ${counted(end + leftOff, "change")}`),
      skip > 0 && button("Previous", skip - PAGE_SIZE),
      leftOff > 0 && button("Next", end),
    )
  );
}

/** @param {ExplainedChange} explained */
function changeSection({ change, drift, fingerprint, entries, sealed, leftOff }) {
  const summary = [
    drift && tag("neutral", "drift"),
    change.op !== "none" && tag(OP_TONES[change.op], change.op),
    change.tracking && tag("neutral", change.tracking),
    code(change.address),
    fingerprint && digits(fingerprint.digest),
  ];
  return disclosure(`${drift} ${change.address}`, summary, () => [
    change.previousAddress && element("p", {}, "Moved from ", code(change.previousAddress)),
    ...entryTable("The hash takes", shownEntries(change)),
    ...entryTable("The fingerprint takes", entries),
    ...entryTable("The seal takes", sealed),
    leftOff > 0 &&
      note(
        `And ${counted(leftOff, "more entry", "more entries")}; `,
        code("sluiceway verify --explain"),
        " lists all.",
      ),
    ...(fingerprint
      ? [element("h3", {}, "The text of this change's fingerprint"), ...hashedText(fingerprint)]
      : [note("This change has no fingerprint.")]),
  ]);
}

/**
 * The paths that a row names, with the values that it shows.
 * @param {Change} change
 * @returns {Entry[]}
 */
function shownEntries({ changedKeys, replaceKeys, values = [] }) {
  const shown = new Map(values.map((value) => [value.path, `${value.old ?? "absent"} → ${value.new ?? "absent"}`]));
  const replacing = new Set(replaceKeys);
  return [...new Set([...changedKeys, ...shown.keys()])].map((path) => ({
    path,
    words: `${shown.get(path) ?? "changed"}${replacing.has(path) ? ", forces a replace" : ""}`,
  }));
}

/**
 * @param {string} heading
 * @param {Entry[]} entries
 */
function entryTable(heading, entries) {
  if (entries.length === 0) return [];
  const rows = entries.map(({ path, words }) => /** @type {[Node, Node[]]} */ ([code(path), [code(words)]]));
  return [element("h3", {}, heading), Object.assign(table(["Path", "Value"], rows), { className: "entries" })];
}

/** @param {HashedText} hashed */
function hashedText({ text, command, withheld }) {
  return [
    withheld && note(...prose(withheld)),
    text && copyable("The exact text", "Copy the text", text),
    command && copyable("A command that prints the same digits", "Copy the command", command),
  ];
}

/**
 * @param {string} caption
 * @param {string} label
 * @param {string} text
 */
function copyable(caption, label, text) {
  return element(
    "figure",
    {},
    element("figcaption", { className: "note" }, caption, copyButton(label, text)),
    element("pre", { tabIndex: 0 }, code(text)),
  );
}

/**
 * @param {Tone} tone
 * @param {string} word
 */
function tag(tone, word) {
  return element("span", { className: `tag ${tone}` }, word);
}

/** @param {string} digest */
function digits(digest) {
  return element("code", { className: "digits" }, digest);
}
