//! The words for an amount that is over a Vulkan limit, or may be.

use super::answer::Absence;
use super::code::ReasonCode;
use super::explanation::Explanation;
use super::vulkan_limits::{Allowance, DeviceLimit, Excess, WayOut};
use crate::model::extent::Extent;
use crate::model::fact::{self, FactKind};
use crate::model::observation::Observation;

pub(super) fn explain(excess: Excess) -> Explanation {
    let limit = excess.limit;
    let Some(need) = need_in_words(limit, excess.amount) else {
        let summary = format!("the {limit} that it needs could not be worked out");
        return Explanation::doubt(ReasonCode::NotGuaranteed, summary).about(limit.name());
    };

    let mut summary = format!("{need}, {}", allowance_in_words(limit, excess.allowance));
    if let Some(way_out) = excess.way_out {
        summary = format!("{summary}; {}", way_out_in_words(way_out));
    }

    let is_certain = matches!(excess.amount, Extent::Fixed(_)) && excess.way_out.is_none();
    let explanation = match excess.allowance {
        Allowance::Exactly(_) if is_certain => {
            Explanation::failure(ReasonCode::LimitExceeded, summary)
        }
        Allowance::Exactly(_) => Explanation::doubt(ReasonCode::LimitExceeded, summary),
        _ => Explanation::doubt(ReasonCode::NotGuaranteed, summary),
    };
    explanation.about(limit.name())
}

/// `None` if the amount is unknown.
fn need_in_words(limit: DeviceLimit, amount: Extent) -> Option<String> {
    let mut value = value_in_words(limit, amount.value()?);
    if limit.kind() == FactKind::Cost {
        value += " or less";
    }
    let lead = match amount {
        Extent::Default(_) => "unless it is specialized, it needs",
        Extent::AtMost(_) => "with padding, it may need",
        Extent::Fixed(_) | Extent::Unknown => "it needs",
    };
    let article = if limit.key.starts_with('i') {
        "an"
    } else {
        "a"
    };
    Some(format!("{lead} {article} {limit} of {value}"))
}

fn allowance_in_words(limit: DeviceLimit, allowance: Allowance) -> String {
    let shown = |value| value_in_words(limit, value);
    match allowance {
        Allowance::Exactly(value) => format!("and the device has {}", shown(value)),
        Allowance::AtLeast(value) => format!("and only {} is guaranteed", shown(value)),
        Allowance::NotStated(Absence::NotPromised) => "which is not guaranteed".into(),
        Allowance::NotStated(_) => "which the device file does not mention".into(),
    }
}

fn way_out_in_words(way_out: WayOut) -> String {
    match way_out {
        WayOut::InWords(words) => words.into(),
        WayOut::UpdateAfterBind { limit, allowance } => match allowance.value() {
            Some(value) => {
                format!("it fits only in a layout for update after bind, where {limit} is {value}")
            }
            None => "it may fit in a layout for update after bind".into(),
        },
    }
}

/// A value as Vulkan gives it, with its sign and in its own unit.
fn value_in_words(limit: DeviceLimit, value: u64) -> String {
    let is_negative = limit.kind() == FactKind::LowerLimit && value != 0;
    let sign = if is_negative { "-" } else { "" };
    if fact::is_fraction_of_a_pixel(limit.key) {
        let pixels = value as f64 / Observation::PARTS_OF_A_PIXEL;
        format!("{sign}{}", (pixels * 1e4).round() / 1e4)
    } else {
        format!("{sign}{value}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn over(key: &'static str, amount: u64, allowed: u64) -> Excess {
        Excess {
            limit: DeviceLimit::new(key),
            amount: Extent::Fixed(amount),
            allowance: Allowance::Exactly(allowed),
            way_out: None,
        }
    }

    #[test]
    fn values_are_given_in_vulkans_own_units() {
        assert_eq!(
            explain(over("minTexelOffset", 9, 8)).summary,
            "it needs a minTexelOffset of -9, and the device has -8"
        );
        assert_eq!(
            explain(over("maxInterpolationOffset", 32768, 28672)).summary,
            "it needs a maxInterpolationOffset of 0.5, and the device has 0.4375"
        );
    }

    #[test]
    fn a_way_out_leaves_the_outcome_unknown() {
        let mut excess = over("maxUniformBufferRange", 2, 1);
        assert!(explain(excess).is_certain);

        excess.way_out = Some(WayOut::InWords("it may be fine"));
        assert!(!explain(excess).is_certain);
    }

    #[test]
    fn the_subject_is_the_limit_without_its_axis() {
        let subject = explain(over("maxComputeWorkGroupSize[2]", 2, 1)).subject;
        assert_eq!(subject.unwrap(), "maxComputeWorkGroupSize");
    }
}
