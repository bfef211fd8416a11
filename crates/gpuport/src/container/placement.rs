//! Where a layer's file lies once its image runs.

use std::collections::HashMap;

/// By the path that was read, such as `image.tar!/a/layer.tar!/opt/k.so`.
pub(crate) type Placements = HashMap<String, Placement>;

pub(crate) struct Placement {
    /// Its paths in the running image, such as `/opt/k.so`. Hard links give it several.
    pub(crate) names: Vec<String>,
    /// The images that keep it, by their number in the input, in rising order.
    pub(crate) images: Vec<usize>,
}
