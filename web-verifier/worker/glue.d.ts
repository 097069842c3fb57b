/** What `core/core.js` defines. */
declare const wasm_bindgen: {
  initSync(options: { module: WebAssembly.Module }): unknown;
  call(frame: Uint8Array): Uint8Array;
};
