//! Weft's server as a library.
