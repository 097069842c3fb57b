//! A stand-in for GitHub: a real HTTP server on loopback.
