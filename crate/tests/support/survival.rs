//! What must hold for any input at all. The tests, the fuzzer and `check-damaged` share it.

use spirv_throughline::{Input, Names, Pass, ReadOptions, Severity, read};

/// Reads `bytes` with each kind of names, with and without passes, and panics at a broken promise.
pub fn read_every_way(bytes: &[u8]) {
    let is_binary = bytes.starts_with(&[3, 2, 0x23, 7]) || bytes.starts_with(&[7, 0x23, 2, 3]);
    let text = String::from_utf8_lossy(bytes);
    let input = if is_binary { Input::Binary(bytes) } else { Input::Text(&text) };
    let mut names = [Names::Tint, Names::Source];
    names.rotate_left(bytes.len() / 4 % 2);
    for (names, passes) in names.into_iter().zip([vec![], vec![Pass::PromoteVars]]) {
        let mut options = ReadOptions::default();
        (options.names, options.passes) = (names, passes);
        let reading = read(input, &options);
        let lines = reading.assembly.matches(['\n', '\r']).count() as u32 + 1;
        for diagnostic in &reading.diagnostics {
            assert_ne!(diagnostic.code, "internal-error", "{}", diagnostic.message);
            assert!((1..=lines).contains(&diagnostic.line), "{diagnostic:?} is outside the text");
            assert!(
                !diagnostic.message.contains(char::is_control),
                "{diagnostic:?} is not escaped"
            );
        }
        let has_error = reading.diagnostics.iter().any(|found| found.severity == Severity::Error);
        assert_eq!(reading.ok, !has_error);
        assert_eq!(reading.links.len(), reading.ir.lines().count());
    }
}
