//! What a GitHub Actions job gives a step, and what it gets back.
