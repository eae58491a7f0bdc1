//! Decisions, from a grammar's text to what the user sees.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails fails its test")]

mod deciders;
mod encoder;
mod grammar;
mod layout;
mod pipeline;
mod routing;
mod support;
