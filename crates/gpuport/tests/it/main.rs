//! Tests of the public API. Expected values come from outside judges, recorded in `corpus/`.

mod amd;
mod archives;
mod catalog;
mod containers;
mod damage;
mod devices;
mod driver;
mod embedded;
mod exclude;
mod extract;
mod folders;
mod gate;
mod hidden;
mod installed;
mod jit;
mod kernels;
mod kpack;
mod limits;
mod linkage;
mod progress;
mod properties;
mod ptx_mutations;
mod real;
mod rules;
mod sizes;
mod support;
