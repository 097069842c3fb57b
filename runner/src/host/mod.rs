//! The WebAssembly module inside wasmtime.

mod cache;
mod compile;
mod error;
mod instance;
mod permit;
mod settings;

use std::{
    borrow::Cow,
    fmt,
    path::Path,
    sync::{Arc, LazyLock, OnceLock},
};

pub use error::CoreError;
pub use instance::Attachment;
pub use permit::Permit;
use sha2::{Digest as _, Sha256};
use sluiceway_wire::{
    Call, Digest, Envelope, Reply,
    preview::{Diff, Read, Unreadable},
};

/// The module that this runner was built with.
pub static MODULE: &[u8] = include_bytes!("../../../core-wasm/dist/core_bg.wasm");

static BUILT_IN: LazyLock<Core> = LazyLock::new(|| Core::new(Cow::Borrowed(MODULE)));

/// The SHA-256 of [`MODULE`], in hex.
pub fn module_sha256() -> String {
    BUILT_IN.sha256()
}

/// A module that answers calls, each in a fresh instance, so that no value outlives its call.
#[derive(Clone)]
pub struct Core(Arc<Module>);

struct Module {
    bytes: Cow<'static, [u8]>,
    sha256: [u8; 32],
    compiled: OnceLock<Result<instance::Ready, CoreError>>,
}

impl Core {
    /// The built-in module. It compiles in the background, and the first call waits for that.
    pub fn start() -> Self {
        let core = BUILT_IN.clone();
        if core.0.compiled.get().is_none() {
            // Without a thread, the first call compiles.
            _ = std::thread::Builder::new().spawn(|| _ = BUILT_IN.compiled());
        }
        core
    }

    /// Another build of the module.
    pub fn from_file(path: &Path) -> Result<Self, CoreError> {
        let bytes = std::fs::read(path)
            .map_err(|error| CoreError::Load(format!("{}: {error}", path.display())))?;
        let core = Self::new(Cow::Owned(bytes));
        core.compiled()?;
        Ok(core)
    }

    fn new(bytes: Cow<'static, [u8]>) -> Self {
        let sha256 = Sha256::digest(&bytes).into();
        Self(Arc::new(Module { bytes, sha256, compiled: OnceLock::new() }))
    }

    /// Comes before calls from rayon's threads: compiling needs those threads, so they must not wait.
    pub fn wait_until_compiled(&self) -> Result<(), CoreError> {
        self.compiled().map(drop)
    }

    /// The name of these rules: the start of the module's SHA-256.
    pub fn id(&self) -> Digest {
        Digest::from_sha256(self.0.sha256)
    }

    pub fn sha256(&self) -> String {
        hex::encode(self.0.sha256)
    }

    pub fn call<C: Call>(&self, call: &C) -> Result<C::Answer, CoreError> {
        self.call_with(call, Vec::new())
    }

    /// Reads a stack's preview, with its drift output and its fingerprint key if it has them.
    pub fn read(
        &self,
        read: &Read,
        preview: &[u8],
        drift: Option<&[u8]>,
        key: Option<&[u8]>,
    ) -> Result<Result<Diff, Unreadable>, CoreError> {
        self.call_with(read, [Some(preview), drift, key].map(Attachment::from).into())
    }

    /// A call with attachments, in the order that its documentation gives.
    pub fn call_with<C: Call>(
        &self,
        call: &C,
        attachments: Vec<Attachment>,
    ) -> Result<C::Answer, CoreError> {
        let mismatch = |cause: String| CoreError::Mismatch { call: C::NAME, cause };
        let envelope = serde_json::to_vec(&Envelope { call: C::NAME, request: call })
            .map_err(|error| mismatch(error.to_string()))?;
        let parts = std::iter::once(Attachment::Bytes(&envelope)).chain(attachments).collect();
        let reply = self.compiled()?.run(parts, |reply| serde_json::from_slice(reply))?;
        match reply.map_err(|error| mismatch(error.to_string()))? {
            Reply::Answer(answer) => Ok(answer),
            Reply::Error(cause) => Err(mismatch(cause)),
        }
    }

    fn compiled(&self) -> Result<&instance::Ready, CoreError> {
        let compiled = self.0.compiled.get_or_init(|| {
            compile::load(&self.0.bytes, &self.sha256())
                .and_then(|module| instance::Ready::new(&module))
                .map_err(|error| CoreError::Load(error.to_string()))
        });
        compiled.as_ref().map_err(Clone::clone)
    }
}

impl fmt::Debug for Core {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Core({})", self.id())
    }
}
