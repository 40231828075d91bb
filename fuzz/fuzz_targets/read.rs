//! Any input can be read. With debug assertions, the verifier checks the IR of every valid one.
#![no_main]

#[path = "../../crate/tests/support/survival.rs"]
mod survival;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| survival::read_every_way(bytes));
