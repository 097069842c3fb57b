//! How each tool is run. Reading its output is the module's job.

mod adapter;
pub mod child;
mod context;
mod dispatch;
mod env_file;
mod environment;
mod failure;
mod files;
pub mod helm;
mod host_config;
pub mod kubernetes;
mod local_state;
mod opentofu;
pub mod pulumi;
mod resolver;
mod scratch;
mod shared;
mod tool;
mod toolbox;
mod version;

pub use adapter::{Change, Previewed};
pub use context::{Context, Finished, RunError, hex_sha256};
pub use dispatch::references;
pub use failure::*;
pub use host_config::{HostConfig, HostConfigError};
pub use scratch::Scratch;
pub use tool::*;
pub use toolbox::{Toolbox, ToolboxSettings};
pub use version::{Version, VersionCheck};
