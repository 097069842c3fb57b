//! A scratch repository, and the binary run inside it.
