//! Decisions, from a grammar's text to what the user sees.

mod deciders;
mod encoder;
mod grammar;
mod layout;
mod pipeline;
mod routing;
mod support;
