// Makes one call into the module, off the page's thread. wasm-bindgen's glue is put before this text.

/** @type {(message: import("../src/wire.js").WorkerMessage) => void} */
const tell = (message) => postMessage(message);

/** The length that marks an attachment as absent. */
const ABSENT = 0xffffffff;

/**
 * Reads the parts into one frame: each is its length, then its bytes.
 * @param {(Blob | null)[]} parts
 */
async function frameOf(parts) {
  const frame = new Uint8Array(parts.reduce((sum, part) => sum + 4 + (part?.size ?? 0), 0));
  const lengths = new DataView(frame.buffer);
  const step = 8 << 20;
  let end = 0;
  for (const part of parts) {
    lengths.setUint32(end, part?.size ?? ABSENT, true);
    end += 4;
    for (let start = 0; part && start < part.size; start += step) {
      const chunk = new Uint8Array(await part.slice(start, start + step).arrayBuffer());
      frame.set(chunk, end);
      end += chunk.length;
      tell({ read: end / frame.length });
    }
  }
  tell({ read: 1 });
  return frame;
}

addEventListener("message", async (/** @type {MessageEvent<import("../src/wire.js").Job>} */ { data }) => {
  try {
    wasm_bindgen.initSync({ module: data.module });
    const reply = wasm_bindgen.call(await frameOf(data.parts));
    tell(JSON.parse(new TextDecoder().decode(reply)));
  } catch (error) {
    const unreadable = error instanceof DOMException;
    tell({ error: unreadable ? "a file changed or went away after it was chosen; choose it again" : String(error) });
  }
});
