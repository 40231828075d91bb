//! Tests of the crate through its public surface, in one binary so that it links once.

mod builder;
mod complete;
mod files;
mod folders;
mod interpreter;
mod limits;
mod posted;
mod programs;
mod properties;
mod routes;
#[path = "../support/told.rs"]
mod told;
mod tree;
mod whole;

use spirv_throughline::{Names, Pass, ReadOptions};

fn options(names: Names, passes: &[Pass]) -> ReadOptions {
    let mut options = ReadOptions::default();
    (options.names, options.passes) = (names, passes.into());
    options
}
