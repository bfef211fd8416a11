//! Where the bytes of GPU code go, what it would cost to save them, and how large the download is.

mod cost;
mod download;
mod rows;

pub use cost::{Cost, cost_of_dropping, costs_of_dropping};
pub use download::downloads;
pub use rows::{OTHER, Row, by_file, by_kernel, by_target};
