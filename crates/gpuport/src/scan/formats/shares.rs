//! Divides the bytes of a compressed container among its images.

/// Divides `total` in proportion to `weights`, so that the parts add up to it exactly.
pub(super) fn shares(total: u64, weights: impl Iterator<Item = u64> + Clone) -> Vec<u64> {
    let all_weight: u128 = weights.clone().map(u128::from).sum();
    let mut weight_so_far = 0;
    let mut given = 0;

    let mut shares = Vec::new();
    for weight in weights {
        // Rounding the running total, and not each part, loses nothing.
        weight_so_far += u128::from(weight);
        let due = (weight_so_far.saturating_mul(total.into()) / all_weight.max(1)) as u64;
        shares.push(due - given);
        given = due;
    }
    shares
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_follow_their_weights() {
        assert_eq!(shares(100, [1, 3].into_iter()), [25, 75]);
    }

    #[test]
    fn rounding_loses_nothing() {
        assert_eq!(shares(100, [1, 1, 1].into_iter()).iter().sum::<u64>(), 100);
    }

    #[test]
    fn weights_of_zero_get_nothing() {
        assert_eq!(shares(100, [0, 0].into_iter()), [0, 0]);
    }
}
