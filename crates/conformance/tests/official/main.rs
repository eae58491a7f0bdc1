//! The engine against the official schemas, cases and examples.
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests fail by panicking too")]

mod compiled;
mod core_cases;
mod differential;
mod examples;
mod schema_cases;
