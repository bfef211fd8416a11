//! What a kernel's own `.nv.info.<kernel>` section says about launching it.

use crate::attributes;
use gpuport_core::{Dimensions, Kernel, LaunchBounds, Parameter};
use zerocopy::little_endian::{U16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

const MAX_THREADS: u8 = 0x05;
const REQUIRED_THREADS: u8 = 0x10;
const PARAMETER: u8 = 0x17;
const CLUSTER_SHAPE: u8 = 0x3d;
const MAX_CLUSTER_BLOCKS: u8 = 0x3f;
/// Takes the place of [`PARAMETER`] in a kernel that has over 4 kB of them.
const WIDE_PARAMETER: u8 = 0x45;

#[derive(FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
struct ParameterRecord {
    symbol: U32,
    /// Its place in the list. The records come last first.
    position: U16,
    offset: U16,
    /// The size and some flags. The size is in the top 14 bits, or the low 16 of a wide record.
    packed: U32,
}

const SIZE_SHIFT: u32 = 18;
const WIDE_SIZE_MASK: u32 = 0xffff;

struct PlacedParameter {
    position: u16,
    parameter: Parameter,
}

pub(crate) fn read(info: &[u8], kernel: &mut Kernel) {
    let mut parameters = Vec::new();
    for record in attributes::records(info) {
        match record.attribute {
            PARAMETER => parameters.extend(parameter(record.value, |packed| packed >> SIZE_SHIFT)),
            WIDE_PARAMETER => {
                parameters.extend(parameter(record.value, |packed| packed & WIDE_SIZE_MASK));
            }
            MAX_THREADS => {
                let threads = dimensions(record.value).map(Dimensions::count);
                kernel.launch_bounds = threads.map(LaunchBounds::AtMost);
            }
            REQUIRED_THREADS => {
                kernel.launch_bounds = dimensions(record.value).map(LaunchBounds::Exactly);
            }
            CLUSTER_SHAPE => kernel.cluster = dimensions(record.value),
            MAX_CLUSTER_BLOCKS => {
                kernel.max_cluster_blocks = U32::read_from_bytes(record.value).ok().map(U32::get);
            }
            _ => {}
        }
    }
    kernel.parameters = in_order(parameters);
}

fn parameter(value: &[u8], size_in: fn(u32) -> u32) -> Option<PlacedParameter> {
    let record = ParameterRecord::ref_from_bytes(value).ok()?;
    Some(PlacedParameter {
        position: record.position.get(),
        parameter: Parameter::new(record.offset.get().into(), size_in(record.packed.get())),
    })
}

fn dimensions(value: &[u8]) -> Option<Dimensions> {
    let numbers = <[U32; 3]>::read_from_bytes(value).ok()?;
    Some(numbers.map(U32::get).into())
}

/// `None` if a position is missing or taken twice.
fn in_order(mut placed: Vec<PlacedParameter>) -> Option<Vec<Parameter>> {
    placed.sort_unstable_by_key(|each| each.position);

    let mut parameters = Vec::with_capacity(placed.len());
    for each in placed {
        if usize::from(each.position) != parameters.len() {
            return None;
        }
        parameters.push(each.parameter);
    }
    Some(parameters)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::sized_record;

    fn record(attribute: u8, position: u16, offset: u16, packed: u32) -> Vec<u8> {
        let record = ParameterRecord {
            symbol: 0.into(),
            position: position.into(),
            offset: offset.into(),
            packed: packed.into(),
        };
        sized_record(attribute, record.as_bytes())
    }

    fn kernel_with(records: &[Vec<u8>]) -> Kernel {
        let mut kernel = Kernel::new("k");
        read(&records.concat(), &mut kernel);
        kernel
    }

    // The packed values are those that ptxas writes.
    #[test]
    fn parameters_are_put_in_order() {
        let kernel = kernel_with(&[
            record(PARAMETER, 1, 48, 0x0201_f000),
            record(PARAMETER, 0, 0, 0x0005_f000),
        ]);
        let expected = vec![Parameter::new(0, 1), Parameter::new(48, 128)];
        assert_eq!(kernel.parameters, Some(expected));
    }

    #[test]
    fn a_wide_record_holds_a_larger_size() {
        let kernel = kernel_with(&[record(WIDE_PARAMETER, 0, 8, 20_000)]);
        assert_eq!(kernel.parameters, Some(vec![Parameter::new(8, 20_000)]));
    }

    #[test]
    fn a_list_with_a_hole_is_not_known() {
        let kernel = kernel_with(&[record(PARAMETER, 1, 8, 0x0021_f000)]);
        assert_eq!(kernel.parameters, None);
    }

    #[test]
    fn a_most_is_a_count_and_a_requirement_is_a_shape() {
        let shape = [32, 2, 1].map(U32::new);
        let bounds = |attribute| kernel_with(&[sized_record(attribute, shape.as_bytes())]);
        let exactly = LaunchBounds::Exactly([32, 2, 1].into());
        assert_eq!(
            bounds(MAX_THREADS).launch_bounds,
            Some(LaunchBounds::AtMost(64))
        );
        assert_eq!(bounds(REQUIRED_THREADS).launch_bounds, Some(exactly));
    }
}
