//! The module in wasmtime, and `sluiceway verify`.

mod source;
