//! What the fuzz targets share: the properties that several assert, and containers for their bytes.

pub mod properties;
pub mod wrap;
