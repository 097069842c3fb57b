//! The settings of wasmtime. `build.rs` takes them too: code loads only under those that made it.

use wasmtime::Config;

pub fn config() -> Config {
    let mut config = Config::new();
    // The module keeps no host object, so it needs no room for a collected heap.
    config.gc_heap_reservation(0).gc_heap_reservation_for_growth(0).gc_heap_guard_size(0);
    config.generate_address_map(false);
    config
}
