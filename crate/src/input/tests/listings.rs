//! Listings in the forms that tools and people give them.

use expect_test::expect;

use super::{Outcome, assert_all_clean, clean_text};
use crate::{Input, Severity};

fn forms(module: &str) -> Vec<(&'static str, String)> {
    let each = |wrap: &dyn Fn(usize, &str) -> String| -> String {
        module.lines().zip(1..).map(|(line, number)| wrap(number, line) + "\n").collect()
    };
    let escaped = |line: &str| line.replace('"', "\\\"");
    let bare = &module[module.find("OpCapability").unwrap()..].trim_end();
    let json = format!(
        "{{\"name\": \"a\", \"source\": \"{}\", \"ok\": true}}",
        escaped(module).replace('\n', "\\n")
    );
    let complaint = "error: line 59: ID '3[%x]' has not been defined\n  %34 = OpLabel\n";
    vec![
        (
            "added file",
            format!(
                "--- /dev/null\n+++ b/a.spvasm\n@@ -0,0 +1,87 @@\n{}",
                each(&|_, line| format!("+{line}"))
            ),
        ),
        ("removed file", each(&|_, line| format!("-{line}"))),
        (
            "diff",
            each(&|n, line| {
                if n % 9 == 0 { format!("-  OpNop\n+{line}") } else { format!(" {line}") }
            }),
        ),
        ("line comments", each(&|_, line| format!("// {line}"))),
        ("doc comment", format!("/**\n{} */\nint x;", each(&|_, line| format!(" * {line}")))),
        ("hash comments", each(&|_, line| format!("# {line}"))),
        (
            "FileCheck",
            each(&|n, line| format!("// CHECK{}: {line}", if n > 7 { "-NEXT" } else { "" })),
        ),
        ("lit", each(&|_, line| format!("; CHECK: {line}"))),
        (
            "lit beside the module",
            format!("; RUN: x\n{}```\n{module}```", "; CHECK: OpNop\n".repeat(99)),
        ),
        ("CI log", each(&|n, line| format!("2031-01-02T03:04:{n:02}.{}Z {line}", n * 977))),
        ("logcat", each(&|n, line| format!("01-02 03:04:05.{n:03}  812  {n} I vulkan  : {line}"))),
        (
            "log levels",
            each(&|n, line| format!("[{n}.5 {} naga::back] {line}", ["INFO", "DEBUG"][n % 2])),
        ),
        ("log's first line", format!("[12:00] compiled: {bare}\n[12:01] done")),
        ("stream", each(&|_, line| format!("out << \"{}\" << std::endl;", escaped(line)))),
        ("test runner", each(&|_, line| format!("7: {line}"))),
        ("grep", each(&|n, line| format!("out/a.spvasm:{n}:{line}"))),
        (
            "blame",
            each(&|n, line| {
                format!(
                    "{:08x} ({} 2031-01-02 {n}) {line}",
                    n * 0x0123_4567,
                    ["Ab Cd", "ef"][n % 7 / 6]
                )
            }),
        ),
        ("offsets", each(&|n, line| format!("{:08x}: {line}", n * 12))),
        (
            "marked line",
            each(&|n, line| format!("{} {n} │ {line}", if n == 50 { '>' } else { ' ' })),
        ),
        ("cramped numbers", each(&|n, line| format!("{n}{}", line.trim()))),
        ("numbers between lines", each(&|n, line| format!("{n}\n{line}"))),
        (
            "e-mail",
            format!("On Monday, A wrote:\n{}\nThanks", each(&|_, line| format!(">> {line}"))),
        ),
        ("table", each(&|n, line| format!("| {n} | {line} |"))),
        ("cat -A", each(&|_, line| format!("{line}^M$"))),
        (
            "C literals",
            format!("const char* s =\n{};", each(&|_, line| format!("  \"{}\\n\"", escaped(line)))),
        ),
        (
            "C literals with comments",
            each(&|n, line| {
                format!("\"{}\\n\"{}", escaped(line), ["", " // why", "\n// so"][n % 3])
            }),
        ),
        ("C macro", each(&|_, line| format!("  \"{}\\n\" \\", escaped(line)))),
        (
            "continued string",
            format!("s = \"\\\n{}\";", each(&|_, line| format!("{}\\n\\", escaped(line)))),
        ),
        ("stream", each(&|_, line| format!("  out << \"{}\\n\";", escaped(line)))),
        (
            "Java sum",
            format!(
                "String s = \"\"\n{};",
                each(&|_, line| format!("  + \"{}\\n\"", escaped(line)))
            ),
        ),
        ("array of lines", format!("[\n{}]", each(&|_, line| format!("  \"{}\",", escaped(line))))),
        ("array on one line", format!("{:?}", module.lines().collect::<Vec<_>>())),
        ("file named after an opcode", each(&|n, line| format!("OpPhi/OpPhi.spvasm:{n}: {line}"))),
        ("Python list", format!("lines = [\n{}]", each(&|_, line| format!("  '{line}',")))),
        ("Python string", format!("TEXT = \"\"\"{bare}\"\"\"\nrun(TEXT)")),
        ("Python repr", format!("b'{}'", module.replace('\n', "\\r\\n"))),
        ("Rust raw string", format!("let text = r#\"{bare}\"#;")),
        ("Rust string", format!("let text = \"\n{}\";", escaped(module))),
        ("JavaScript template", format!("const text = `{bare}`;\nread(text);")),
        ("C++ tagged string", format!("auto s = R\"spv({bare})spv\";")),
        (
            "C++ joined strings",
            format!("R\"(\n{})\";", module.replace("       %main =", ")\"\nR\"(\n%main =")),
        ),
        ("C# verbatim string", format!("var s = @\"\n{}\";", module.replace('"', "\"\""))),
        ("YAML", format!("shader: |\n{}name: a", each(&|_, line| format!("  {line}")))),
        ("heredoc", format!("spirv-as - <<EOF\n{module}EOF\n")),
        ("JSON in JSON", format!("\"{}\"", escaped(&json.replace('\\', "\\\\")))),
        ("JSON", json),
        ("HTML", format!("<pre><code>{}</code></pre>", module.replace('"', "&quot;"))),
        (
            "HTML lines",
            each(&|_, line| {
                format!("&gt; <span class=\"l\">{}</span><br>", line.replace(' ', "&nbsp;"))
            }),
        ),
        ("colours that lost their escape", module.replace("Op", "[1;34mOp").replace('\n', "[0m\n")),
        ("grep's colours", module.replace("Phi", "\x1b[01;31m\x1b[KPhi\x1b[m\x1b[K")),
        ("old Mac lines", format!("Look:\r{}", module.replace('\n', "\r"))),
        ("complaint below", format!("{module}\n{complaint}")),
        ("complaint just above", format!("{complaint}{bare}")),
        (
            "complaint about the model",
            format!("error: bad\n  OpMemoryModel Logical Simple\n\n{module}"),
        ),
        (
            "excerpt in a later block",
            format!("```\n{module}```\nSee:\n```\n%5 = OpLabel\nOpReturn\nOpFunctionEnd\n```"),
        ),
        (
            "excerpt in an earlier block",
            format!("```\n%5 = OpLabel\nOpReturn\n```\nFrom:\n```\n{bare}\n```"),
        ),
        ("prose after", format!("{module}\nOpStore is what fails.\n")),
        (
            "magic number in prose",
            format!("It starts with 0x07230203, 0x00010000 as usual.\n{module}"),
        ),
    ]
}

#[test]
fn every_form_holds_the_clean_module() {
    assert_all_clean(forms(&clean_text()));
}

#[test]
fn a_module_that_lost_its_line_breaks_is_read() {
    assert_all_clean(vec![("one line", clean_text().replace('\n', " "))]);
}

#[test]
fn a_broken_line_is_reported_once_in_every_form() {
    let mut failures = String::new();
    for (line, broken) in [
        ("OpBranch %15", "oops\nOpBranch %15"),
        ("OpBranch %15", "oops OpBranch %15"),
        ("OpBranch %15", "OpBranch %15 oops"),
        ("%15 = OpLabel", "oops = OpLabel"),
        ("OpMemoryModel", "oops\nOpMemoryModel"),
        ("%void = ", "oops here\n%void = "),
    ] {
        for (name, text) in forms(&clean_text().replacen(line, broken, 1)) {
            let outcome = Outcome::of(Input::Text(&text));
            let places = outcome.with(Severity::Error).into_iter().map(|error| {
                let start = crate::text::Lines::new(&text).offset(&text, error.line, error.column);
                text[start as usize..].chars().take(4).collect::<String>()
            });
            if places.collect::<Vec<_>>() != ["oops"] {
                failures += &format!("{name}, {broken:?}: {:.200}\n", outcome.report());
            }
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

#[test]
fn embedded_source_stays_as_it_is() {
    let source =
        "\n```\nOpCapability Shader\nOpMemoryModel Logical Simple\n\\\"\\\\n\\\" “é”\n\nf()";
    let module =
        clean_text().replace("OpSource GLSL 450", &format!("OpSource GLSL 450 %1 \"{source}\""));
    let outline = |text: &str| super::outline(&Outcome::of(Input::Text(text)).loaded.module);
    assert_eq!(outline(&format!("See:\n```\n{module}```")), outline(&module));
    assert_eq!(
        outline(&module.lines().map(|line| format!(">{line}\n")).collect::<String>()),
        outline(&module)
    );
}

#[test]
fn markup_in_a_broken_module_is_not_taken_for_a_page() {
    let text =
        clean_text().replace("\"budget\"", "\"<br><b>&gt;</b>\"").replacen("%15", "%<b>15</b>", 1);
    let outcome = Outcome::of(Input::Text(&text));
    assert_eq!(outcome.diagnostics.iter().map(|found| found.code).collect::<Vec<_>>(), ["bad-id"]);
    let module = &outcome.loaded.module;
    assert!(module.operands.iter().any(|operand| module.string(operand) == "<br><b>&gt;</b>"));
}

#[test]
fn what_is_passed_over_is_named() {
    let module = clean_text();
    let text =
        format!("$ spirv-opt --print-all\n; IR before pass a\n{module}took 1 ms\n{module}{module}");
    let text: String = text.lines().map(|line| format!("> {line}\n")).collect();
    let outcome = Outcome::of(Input::Text(&text));
    assert_eq!(outcome.difference_from_clean(), None);
    expect![[r#"
        91:3: Warning more-modules: module 1 of 3 is read; the option `module` chooses another: 2 (GLCompute "main") at line 91, 3 (GLCompute "main") at line 178
        1:3: Note text-passed-over: the text before the module is passed over, from `$ spirv-opt --print-all`
        10:1: Note text-passed-over: the margin of each line is passed over, such as `>`
        90:3: Note text-passed-over: the text after the module is passed over, from `took 1 ms`
    "#]].assert_eq(&outcome.report());
}
