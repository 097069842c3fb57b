//! Turns the module into machine code, or takes that from the program or from the cache.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustix::process::{Resource, getrlimit};
use wasmtime::{Engine, Module};

use super::{cache::Cache, settings};

pub fn load(bytes: &[u8], sha256: &str) -> wasmtime::Result<Module> {
    let engine = engine()?;
    // Embedded code goes into the cache too: from there it is mapped, and needs no copy in memory.
    let make =
        || precompiled(&engine, sha256).map_or_else(|| Module::from_binary(&engine, bytes), Ok);
    let Some(cache) = Cache::open() else { return make() };
    let mut hasher = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut hasher);
    let name = format!("{sha256}-{:016x}", hasher.finish());
    if let Some(module) = cache.load(&engine, &name) {
        return Ok(module);
    }
    // Runs that start together wait for the first one and take its work.
    let _turn = cache.lock();
    if let Some(module) = cache.load(&engine, &name) {
        return Ok(module);
    }
    let module = make()?;
    // A full or read-only disk only makes the next start slower.
    _ = cache.store(&module, &name);
    Ok(module)
}

/// What `build.rs` embedded, if that is of this very module and fits the engine's settings.
fn precompiled(engine: &Engine, sha256: &str) -> Option<Module> {
    static CODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/precompiled"));
    option_env!("PRECOMPILED_SHA256").filter(|of| *of == sha256)?;
    #[expect(unsafe_code)]
    // SAFETY: wasmtime wrote these bytes during the build, and they are part of the program.
    unsafe { Module::deserialize(engine, CODE) }.ok()
}

fn engine() -> wasmtime::Result<Engine> {
    let mut config = settings::config();
    if getrlimit(Resource::As).current.is_some() {
        // Under `ulimit -v` there is no room to reserve 4 GiB in place of bounds checks.
        config.memory_reservation(0).memory_reservation_for_growth(64 << 20).memory_guard_size(0);
    }
    Engine::new(&config)
}
