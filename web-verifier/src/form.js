import { asset } from "./assets.js";
import { counted, element, find, prose, visible } from "./dom.js";
import { Picker } from "./picker.js";

/** @import { Core } from "./core.js" */
/** @import { Hints, ListedRow } from "./wire.js" */

/**
 * What the reviewer has given so far.
 * @typedef {object} Inputs
 * @property {string} stack Empty until a row or a stack id is given.
 * @property {string | null} row
 * @property {Blob | null} output
 * @property {Blob | null} drift
 * @property {Blob | null} other
 * @property {Blob | null} otherDrift
 * @property {Blob | null} key
 * @property {Hints} hints
 * @property {string[] | null} showValues Null when the pasted config cannot be read.
 */

export class Form {
  #form = find("#form", HTMLFormElement);
  #row = find("#row", HTMLTextAreaElement);
  #config = find("#config", HTMLTextAreaElement);
  #chosen = find("#chosen-row", HTMLSelectElement);
  #pickers;
  #changed;
  /** @type {{ text: string, rows: ListedRow[] }} */
  #listed = { text: "", rows: [] };

  /**
   * @param {() => void} changed
   * @param {() => void} typing Called in its place when more is likely to follow.
   */
  constructor(changed, typing) {
    this.#changed = changed;
    const picker = (/** @type {string} */ selector) => new Picker(find(selector, HTMLElement), changed);
    this.#pickers = {
      output: picker("#output"),
      drift: picker("#drift"),
      other: picker("#other"),
      otherDrift: picker("#other-drift"),
      key: picker("#key-file"),
    };

    this.#form.addEventListener("input", typing);
    this.#form.addEventListener("submit", (event) => event.preventDefault());
    this.#form.addEventListener("reset", () => {
      for (const each of Object.values(this.#pickers)) each.clear();
      changed();
    });

    // Left to the browser, a file that misses its field would replace the page.
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      const file = event.dataTransfer?.files[0];
      if (!file) return;
      event.preventDefault();
      const field = [this.#row, this.#config].find((each) => each === event.target);
      if (field) this.#fill(field, file);
      else this.#pickers.output.take(file);
    });
  }

  /** Takes the row from a link that ends in `#row=…`. */
  loadFragment() {
    const prefix = "#row=";
    if (!location.hash.startsWith(prefix)) return;
    // Unlike decodeURIComponent this takes a link that was cut short. A plus stays a plus.
    this.#row.value = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("row") ?? "";
    this.#changed();
  }

  /**
   * @param {string} name One of the plans in `example/`.
   * @param {string} [against] Another, to compare it with.
   */
  async loadExample(name, against) {
    const file = async (/** @type {string} */ each) => new File([await asset(`example/${each}`)], each);
    const [row, plan, other] = await Promise.all([file("row.md"), file(name), against ? file(against) : undefined]);
    const text = await row.text();
    this.#form.reset();
    this.#row.value = text;
    this.#pickers.output.take(plan);
    this.#pickers.other.take(other);
    find("#other-section", HTMLDetailsElement).open = other !== undefined;
  }

  /**
   * @param {Core} core
   * @param {AbortSignal} signal
   * @returns {Promise<Inputs>}
   */
  async read(core, signal) {
    const [row, showValues] = await Promise.all([this.#readRow(core, signal), this.#readPatterns(core, signal)]);
    const pasted = this.#row.value.trim() !== "";
    const key = find("#key", HTMLInputElement).value;
    const typed = (/** @type {string} */ selector) => find(selector, HTMLInputElement).value.trim();
    const drift = this.#pickers.drift.value;
    find("#other-drift", HTMLElement).hidden = !drift;
    return {
      stack: pasted ? (row?.stack ?? "") : typed("#stack"),
      row: pasted ? this.#row.value : null,
      output: this.#pickers.output.value,
      drift,
      other: this.#pickers.other.value,
      otherDrift: drift && this.#pickers.otherDrift.value,
      key: key ? new Blob([key]) : this.#pickers.key.value,
      hints: {
        format: find("#format", HTMLSelectElement).value || null,
        namespace: typed("#namespace") || null,
        fieldManager: typed("#field-manager") || null,
        inventory: typed("#inventory") || null,
      },
      showValues,
    };
  }

  /**
   * @param {Core} core
   * @param {AbortSignal} signal
   */
  async #readRow(core, signal) {
    const text = this.#row.value.trim();
    if (text !== this.#listed.text) {
      const before = this.#listed.rows[this.#chosen.selectedIndex];
      const rows = text ? await core.call("rows", { text }, [], { signal }) : [];
      this.#listed = { text, rows };
      const chosen = rows.find((row) => row.stack === before?.stack) ?? rows.find((row) => row.checkable);
      const option = (/** @type {ListedRow} */ row) => element("option", { selected: row === chosen }, rowLabel(row));
      this.#chosen.replaceChildren(...rows.map(option));
    }
    const { rows } = this.#listed;
    const row = rows[this.#chosen.selectedIndex];
    find("#row-choice", HTMLElement).hidden = rows.length < 2;
    find("#stack-entry", HTMLElement).hidden = text !== "";
    if (row?.drift) find("#drift-section", HTMLDetailsElement).open = true;
    if (row?.keyed) find("#key-section", HTMLDetailsElement).open = true;

    if (!text) remark(this.#row, "");
    else if (row) remark(this.#row, `Found ${rows.length > 1 ? counted(rows.length, "row") : rowLabel(row)}.`);
    else {
      const fix =
        "Copy the Markdown source of the dashboard: the digests are in comments, which a rendered page hides.";
      remark(this.#row, `No row found. ${fix}`, true);
    }
    return row;
  }

  /**
   * @param {Core} core
   * @param {AbortSignal} signal
   */
  async #readPatterns(core, signal) {
    const typed = find("#patterns", HTMLTextAreaElement).value.split("\n");
    const patterns = typed.map((line) => line.trim()).filter(Boolean);
    const config = this.#config.value;
    if (!config.trim()) {
      remark(this.#config, "");
      return patterns;
    }
    const answer = await core.call("show-values", { config }, [], { signal });
    if ("Err" in answer) {
      remark(this.#config, `${answer.Err.cause}; ${answer.Err.fix}`, true);
      return null;
    }
    remark(this.#config, `Found ${counted(answer.Ok.length, "pattern")}.`);
    return [...patterns, ...answer.Ok];
  }

  /**
   * @param {HTMLTextAreaElement} field
   * @param {File} file
   */
  #fill(field, file) {
    if (file.size > 4 << 20) return remark(field, "That file is over 4 MiB. Tool output goes in step 2.", true);
    // Unlike `file.text()`, this follows a byte order mark.
    const reader = new FileReader();
    reader.addEventListener("load", () => {
      field.value = String(reader.result);
      this.#changed();
    });
    reader.readAsText(file);
  }
}

/** @param {ListedRow} row */
function rowLabel(row) {
  return `${visible(row.stack)} (${row.state?.replace("-", " ") ?? "unknown state"})`;
}

/**
 * Writes the line under a field.
 * @param {HTMLTextAreaElement} field
 * @param {string} text
 */
function remark(field, text, wrong = false) {
  const line = find(`#${field.id}-note`, HTMLElement);
  const words = element("span", {}, ...prose(text));
  // A screen reader would read out every redraw.
  if (line.textContent !== words.textContent) line.replaceChildren(...words.childNodes);
  line.classList.toggle("bad", wrong);
  field.ariaInvalid = String(wrong);
}
