//! Asks `spirv-val`, which has to be on PATH.

use std::io::Write;
use std::process::{Command, Stdio};

/// Gives the first line of its complaint.
pub fn validate(binary: &[u8], environment: &str) -> Result<(), String> {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", environment, "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut validator = command.spawn().expect("spirv-val is not on PATH");
    validator.stdin.take().unwrap().write_all(binary).unwrap();
    let verdict = validator.wait_with_output().unwrap();
    let complaint = String::from_utf8_lossy(&verdict.stderr);
    verdict
        .status
        .success()
        .then_some(())
        .ok_or_else(|| complaint.lines().next().unwrap_or_default().into())
}
