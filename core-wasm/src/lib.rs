//! Sluiceway's digests and verdicts. No clock, files, network or randomness.

mod canonical;
mod change;
pub mod digest;
mod dispatch;
mod frame;
mod input;
mod json;
mod path;
mod readers;
mod reading;
mod review;
mod reviewer;
pub mod rules;
mod source;
mod value;
mod yaml;

use wasm_bindgen::prelude::wasm_bindgen;

/// The module's one export: a frame in, a reply out. [`sluiceway_wire::Call`] describes both.
#[wasm_bindgen]
pub fn call(frame: &[u8]) -> Vec<u8> {
    dispatch::reply(frame).into_bytes()
}
