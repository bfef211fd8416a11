//! Pruning and repairing.

mod containers;
mod outputs;
mod properties;
mod support;
