import { find, redraw } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** The column that holds the answer. */
export class ResultView {
  #column = find("#result", HTMLElement);
  #progress = find("#progress", HTMLElement);
  #slow = 0;

  /** Marks what is shown as out of date, and shows progress if its successor is slow to come. */
  wait() {
    this.#column.ariaBusy = "true";
    this.#column.classList.add("stale");
    this.progress("Reading the output", 0);
    clearTimeout(this.#slow);
    this.#slow = setTimeout(() => (this.#progress.hidden = false), 400);
  }

  /**
   * @param {string} label
   * @param {number} [share] Left out when nobody can tell.
   */
  progress(label, share) {
    find("label", HTMLElement, this.#progress).textContent = `${label}…`;
    const bar = find("progress", HTMLProgressElement, this.#progress);
    if (share === undefined) bar.removeAttribute("value");
    else bar.value = share;
  }

  /**
   * With no parts, shows the welcome.
   * @param {{ verdict?: Child, comparison?: Child, working?: Child[], revealable?: boolean }} parts
   */
  show({ verdict, comparison, working = [], revealable = false }) {
    clearTimeout(this.#slow);
    this.#progress.hidden = true;
    find("#welcome", HTMLElement).hidden = Boolean(verdict || comparison);
    find("#reveal-control", HTMLElement).hidden = !revealable;
    redraw(find("#verdict", HTMLElement), verdict);
    redraw(find("#comparison", HTMLElement), comparison);
    redraw(find("#working", HTMLElement), ...working);
    this.#column.classList.remove("stale");
    this.#column.ariaBusy = "false";
    const headlines = [...this.#column.querySelectorAll(".banner h2")].map((heading) => heading.textContent);
    find("#announcement", HTMLElement).textContent = headlines.join(" ");
  }

  /** On a narrow screen the answer is below the form, out of sight. */
  bringIntoView() {
    this.#column.focus({ preventScroll: true });
    const { top } = this.#column.getBoundingClientRect();
    if (top < 0 || top > innerHeight / 2) this.#column.scrollIntoView();
  }
}
