//! The WebAssembly module inside wasmtime.
