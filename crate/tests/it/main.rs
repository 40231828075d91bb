//! Tests of the crate through its public surface, in one binary so that it links once.

mod builder;
#[path = "../support/compared.rs"]
mod compared;
mod comparisons;
mod complete;
mod dataflow;
mod files;
mod folders;
#[path = "../support/json.rs"]
mod json;
mod limits;
mod posted;
mod programs;
mod properties;
mod routes;
mod runs;
#[path = "../support/spirv_val.rs"]
mod spirv_val;
mod strained_runs;
#[path = "../support/told.rs"]
mod told;
mod tree;
mod trees;
mod views;
mod whole;
mod writer;

use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use spirv_throughline::{Names, Pass, ReadOptions};

/// No pass, each alone, and all that cut a shader down in both orders.
const PIPELINES: [&[Pass]; 7] = [
    &[],
    &[Pass::PromoteVars],
    &[Pass::Inline],
    &[Pass::RemoveDead],
    &[Pass::Robustness],
    &[Pass::Inline, Pass::PromoteVars, Pass::RemoveDead],
    &[Pass::PromoteVars, Pass::RemoveDead, Pass::Inline, Pass::PromoteVars],
];

/// A property is tried on the same `cases` each time. `PROPTEST_CASES` asks for another number.
fn seeded(seed: u64, cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(seed);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

fn options(names: Names, passes: &[Pass]) -> ReadOptions {
    let mut options = ReadOptions::default();
    (options.names, options.passes) = (names, passes.into());
    options
}
