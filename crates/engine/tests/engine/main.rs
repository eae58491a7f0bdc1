//! The engine's tests, as one binary so that it links once.
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers of tests fail by panicking too")]

mod catalog;
mod dialect;
mod extended;
mod negotiate;
mod shared;
#[cfg(feature = "icu")]
mod to_basic;
