//! With the feature `precompiled`, turns the module into machine code that the program embeds.
//!
//! A workflow's job has a fresh machine, so it would otherwise compile the module every time. The
//! feature is off by default, because it makes a build compile Cranelift twice.

#[cfg(feature = "precompiled")]
#[path = "src/host/settings.rs"]
mod settings;

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "precompiled")]
    let code = precompile()?;
    #[cfg(not(feature = "precompiled"))]
    let code = [];
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("precompiled"), code)?)
}

#[cfg(feature = "precompiled")]
fn precompile() -> Result<Vec<u8>, Box<dyn Error>> {
    use sha2::{Digest, Sha256};

    const MODULE: &str = "../core-wasm/dist/core_bg.wasm";
    let bytes = fs::read(MODULE)?;
    println!("cargo::rerun-if-changed={MODULE}");
    println!("cargo::rustc-env=PRECOMPILED_SHA256={}", hex::encode(Sha256::digest(&bytes)));
    // With a target named, the code is for any processor of that kind, and not for this one.
    let (mut config, target) = (settings::config(), env::var("TARGET")?);
    config.target(&target)?;
    if target.starts_with("x86_64") {
        #[expect(unsafe_code)]
        // SAFETY: wasmtime loads no code on a processor that lacks one of its features. The program
        // then compiles the module itself. Without them, a large plan takes half as long again.
        unsafe {
            config.cranelift_flag_enable("x86-64-v3")
        };
    }
    Ok(wasmtime::Engine::new(&config)?.precompile_module(&bytes)?)
}
