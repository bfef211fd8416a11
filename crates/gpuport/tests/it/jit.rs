//! The estimates for JIT, beside a driver's times for libraries that they were not fitted to.

use crate::support::{read_bytes, table};
use gpuport::{
    Container, File, Image, InstructionCounts, JitCost, Module, PtxRequirement, Requirement,
    Statement,
};
use std::collections::HashMap;

type Row = HashMap<String, String>;

fn number<T: std::str::FromStr<Err: std::fmt::Debug>>(row: &Row, column: &str) -> T {
    row[column].parse().unwrap()
}

fn unread_ptx(row: &Row) -> Image {
    let requirement = PtxRequirement::new("sm_80".parse().unwrap(), "8.0".parse().unwrap());
    Image::new(Requirement::Ptx(requirement), number(row, "ptx_bytes"))
}

fn counted_ptx(row: &Row) -> Image {
    let mut counts = InstructionCounts::default();
    counts.all = number(row, "instructions");
    counts.matrix = number(row, "matrix");
    counts.division = number(row, "division");
    counts.branch = number(row, "branch");
    counts.multiplication = number(row, "multiplication");
    unread_ptx(row).with_instruction_counts(counts)
}

fn estimate(image: Image) -> JitCost {
    let module = Module::new(Container::FatBinary, 0, image.size(), vec![image]);
    let statement = Statement::new(vec![File::new("k", vec![module], Vec::new())], []);
    statement.check(&"h200".parse().unwrap()).jit()
}

/// The share of the modules that took over a quarter of a second for which both the time and the
/// size of the cache are right within a factor of 2.
fn share_of_close_estimates(image_of: fn(&Row) -> Image) -> f64 {
    let mut rows = table("kernels/jit-times.tsv");
    rows.retain(|row| number::<f64>(row, "seconds") > 0.25);
    assert!(rows.len() > 50);

    let is_close = |ours: f64, real: f64| (0.5..=2.0).contains(&(ours / real));
    let close = rows.iter().filter(|row| {
        let cost = estimate(image_of(row));
        is_close(cost.time.as_secs_f64(), number(row, "seconds"))
            && is_close(cost.cache_bytes as f64, number(row, "cache_bytes"))
    });
    close.count() as f64 / rows.len() as f64
}

#[test]
fn nine_in_ten_estimates_from_sizes_are_close() {
    assert!(share_of_close_estimates(unread_ptx) >= 0.9);
}

#[test]
fn nine_in_ten_estimates_from_instructions_are_close() {
    assert!(share_of_close_estimates(counted_ptx) >= 0.9);
}

#[test]
fn instructions_are_counted_by_kind() {
    let statement = read_bytes(
        b".version 8.0 .target sm_80 .address_size 64
        .entry k() {
            .reg .b32 %r<2>;
            div.u32 %r0, %r0, %r1;
            mul.lo.u32 %r0, %r0, %r1;
            shl.b32 %r0, %r0, 2;
            bra END;
            END: ret;
        }",
    );
    let image = statement.images().next().unwrap();
    let counts = image.instruction_counts().unwrap();
    assert_eq!(counts.all, 5);
    assert_eq!(counts.division, 1);
    assert_eq!(counts.multiplication, 2);
    assert_eq!(counts.branch, 1);
}
