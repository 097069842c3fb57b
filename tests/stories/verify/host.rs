//! The module in wasmtime. The core's native tests put their own `call` in the place of this one.

use sluiceway::host::Core;
use sluiceway_wire::Call;

pub fn call<C: Call>(request: &C, attachments: &[Option<&[u8]>]) -> Result<C::Answer, String> {
    let attachments = attachments.iter().map(|bytes| (*bytes).into()).collect();
    Core::start().call_with(request, attachments).map_err(|error| error.to_string())
}
