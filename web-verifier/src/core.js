import { asset } from "./assets.js";

/** @import { Calls, Job, WorkerMessage } from "./wire.js" */

/** More than the module accepts. A larger file is cut here, so that it is refused and not loaded. */
const MOST_BYTES = 257 << 20;

/** The WebAssembly module. Each call gets a worker of its own, so no value outlives its call. */
export class Core {
  #module;
  #workerUrl;

  /**
   * @param {WebAssembly.Module} module
   * @param {string} workerUrl
   * @param {string | null} sha256 Null on plain HTTP, where browsers offer no SHA-256.
   */
  constructor(module, workerUrl, sha256) {
    this.#module = module;
    this.#workerUrl = workerUrl;
    this.sha256 = sha256;
  }

  static async load() {
    const [wasm, glue, worker] = await Promise.all([
      asset("core/core_bg.wasm"),
      asset("core/core.js"),
      asset("worker/worker.js"),
    ]);
    const bytes = await wasm.arrayBuffer();
    const digest = isSecureContext ? new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)) : null;
    const sha256 = digest && Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    // Unlike a worker from a URL, one from a blob is bound by the page's Content-Security-Policy.
    const workerUrl = URL.createObjectURL(new Blob([glue, "\n", worker], { type: "text/javascript" }));
    return new Core(await WebAssembly.compile(bytes), workerUrl, sha256);
  }

  /**
   * @template {keyof Calls} Name
   * @param {Name} call
   * @param {Calls[Name]["request"]} request
   * @param {(Blob | null)[]} attachments
   * @param {{ signal?: AbortSignal, onRead?: (share: number) => void }} options
   * @returns {Promise<Calls[Name]["answer"]>}
   */
  async call(call, request, attachments = [], { signal, onRead } = {}) {
    signal?.throwIfAborted();
    const parts = [new Blob([JSON.stringify({ call, request }, wellFormed)]), ...attachments];
    /** @type {Job} */
    const job = { module: this.#module, parts: parts.map((part) => part && part.slice(0, MOST_BYTES)) };
    const worker = new Worker(this.#workerUrl);
    try {
      return await new Promise((resolve, reject) => {
        signal?.addEventListener("abort", () => reject(signal.reason));
        worker.addEventListener("error", () => reject(new Error("the browser did not start the page's worker")));
        worker.addEventListener("message", (/** @type {MessageEvent<WorkerMessage>} */ { data }) => {
          if ("read" in data) onRead?.(data.read);
          else if ("error" in data) reject(new Error(data.error));
          else resolve(/** @type {Calls[Name]["answer"]} */ (data.answer));
        });
        worker.postMessage(job);
      });
    } finally {
      worker.terminate();
    }
  }
}

/**
 * Pasted text can end in half a surrogate pair, which is no UTF-8.
 * @param {string} _key
 * @param {unknown} value
 */
function wellFormed(_key, value) {
  return typeof value === "string" ? value.toWellFormed() : value;
}
