//! Calls the core as a host does, without WebAssembly.

use sluiceway_wire::{ABSENT, Call, Envelope, Reply};

pub fn call<C: Call>(request: &C, attachments: &[Option<&[u8]>]) -> Result<C::Answer, String> {
    let envelope = serde_json::to_vec(&Envelope { call: C::NAME, request }).unwrap();
    let mut frame = Vec::new();
    for part in [Some(&*envelope)].iter().chain(attachments) {
        frame.extend(part.map_or(ABSENT, |part| part.len() as u32).to_le_bytes());
        frame.extend(part.unwrap_or_default());
    }
    match serde_json::from_slice(&sluiceway_core::call(&frame)).unwrap() {
        Reply::Answer(answer) => Ok(answer),
        Reply::Error(why) => Err(why),
    }
}
