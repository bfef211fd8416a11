//! What the fuzz targets share: bounds on cost, common properties, and containers for their bytes.

pub mod cost;
pub mod properties;
pub mod reports;
pub mod wrap;
