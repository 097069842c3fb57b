//! Progress on stderr: live on a terminal, plain lines elsewhere.
