//! Tests of the public API. Expected values come from outside judges, recorded in `corpus/`.

mod amd;
mod archives;
mod catalog;
mod damage;
mod devices;
mod driver;
mod embedded;
mod folders;
mod properties;
mod real;
mod support;
