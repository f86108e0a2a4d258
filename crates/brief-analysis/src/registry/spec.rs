//! 6xx: `PROJECT_SPEC.md`.

super::rules! {}
