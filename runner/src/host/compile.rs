//! Turns the module into machine code, or takes that from the cache.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustix::process::{Resource, getrlimit};
use wasmtime::{Config, Engine, Module};

use super::cache::Cache;

pub fn load(bytes: &[u8], sha256: &str) -> wasmtime::Result<Module> {
    let engine = engine()?;
    let Some(cache) = Cache::open() else {
        return Module::from_binary(&engine, bytes);
    };
    let mut settings = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let name = format!("{sha256}-{:016x}", settings.finish());
    if let Some(module) = cache.load(&engine, &name) {
        return Ok(module);
    }
    // Runs that start together wait for the first one and take its work.
    let _turn = cache.lock();
    if let Some(module) = cache.load(&engine, &name) {
        return Ok(module);
    }
    let module = Module::from_binary(&engine, bytes)?;
    // A full or read-only disk only makes the next start slower.
    _ = cache.store(&module, &name);
    Ok(module)
}

fn engine() -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    // The module keeps no host object, so it needs no room for a collected heap.
    config.gc_heap_reservation(0).gc_heap_reservation_for_growth(0).gc_heap_guard_size(0);
    config.generate_address_map(false);
    if getrlimit(Resource::As).current.is_some() {
        // Under `ulimit -v` there is no room to reserve 4 GiB in place of bounds checks.
        config.memory_reservation(0).memory_reservation_for_growth(64 << 20).memory_guard_size(0);
    }
    Engine::new(&config)
}
