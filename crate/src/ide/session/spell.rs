//! Values as short texts, for the end of a line.

use std::fmt::Write;

use crate::run::Value;

/// With four digits to a float, and as many scalars as fit beside a line.
pub(super) fn brief(value: &Value) -> String {
    spell(value, 40, true)
}

pub(super) fn exact(value: &Value) -> String {
    spell(value, 400, false)
}

/// Lists are cut short once the text is `room` long.
fn spell(value: &Value, room: usize, rounds: bool) -> String {
    let (mut text, mut open) = (String::new(), vec![std::slice::from_ref(value).iter()]);
    while let Some(items) = open.last_mut() {
        let Some(item) = items.next() else {
            open.pop();
            text += if open.is_empty() { "" } else { ")" };
            continue;
        };
        if !text.is_empty() && !text.ends_with('(') {
            text += ", ";
        }
        if text.len() >= room {
            return text + "…" + &")".repeat(open.len() - 1);
        }
        let _ = match item {
            Value::List(items) => {
                open.push(items.iter());
                text.write_char('(')
            }
            Value::Undefined => text.write_str("undef"),
            Value::Text(word) => text.write_str(word),
            &Value::Number(number) if rounds => text.write_str(&rounded(number)),
            Value::Object(_) => text.write_char('…'),
            other => write!(text, "{other}"),
        };
    }
    text
}

/// A whole number keeps all its digits, and no other is rounded to look like one.
fn rounded(number: f64) -> String {
    let is_plain = |number: f64| number == 0.0 || (1e-4..1e16).contains(&number.abs());
    let to_digits = |digits: usize| format!("{number:.digits$e}").parse().unwrap_or(number);
    let is_apt = |near: &f64| !is_plain(number) || (near.fract() != 0.0 || *near == number);
    let near = (3..17).map(to_digits).find(is_apt).unwrap_or(number);
    if is_plain(near) { format!("{near}") } else { format!("{near:e}") }
}

#[test]
fn numbers_are_short_but_do_not_mislead() {
    for (number, text) in [
        (0.123456, "0.1235"),
        (4294967295.0, "4294967295"),
        (0.99999994, "0.9999999"),
        (12345.678, "12345.7"),
        (-0.0, "-0"),
        (1.23456e-7, "1.235e-7"),
        (3.4028235e38, "3.403e38"),
    ] {
        assert_eq!(brief(&number.into()), text);
    }
    let long: Value = (0..100).map(|at| Value::from_iter([f64::from(at), 0.5])).collect();
    assert_eq!(brief(&long), "((0, 0.5), (1, 0.5), (2, 0.5), (3, 0.5), …)");
}
