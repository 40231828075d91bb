use super::{Content, Counterpart, Series, Spread};
use crate::ide::Pane;
use crate::{AssembleOptions, DisassembleOptions, Names, ReadOptions, View};

const PIPELINE: &str = include_str!("../../../../../web/page/examples/broken-pass.spvasm");
const NEWTON: &str = include_str!("../../../../../web/page/examples/newton.spvasm");

fn series(texts: &[&str]) -> Series {
    let mut series = Series::default();
    texts.iter().for_each(|&text| series.add("input", Content::Text(text.into())));
    series
}

fn options(view: View) -> ReadOptions {
    ReadOptions { names: Names::Source, view, ..ReadOptions::default() }
}

fn forms() -> [(Pane, ReadOptions); 3] {
    [(Pane::Ir, View::Tint), (Pane::Ir, View::Compact), (Pane::Assembly, View::Tint)]
        .map(|(pane, view)| (pane, options(view)))
}

/// The rows that differ, with the marked words in brackets.
fn differing(spread: &Spread) -> Vec<String> {
    let told = |row: u32, side: usize| {
        let page = &spread.pages[side];
        let mut line = page.text.split('\n').nth(row as usize - 1).unwrap().to_owned();
        for word in page.words.chunks(3).rev().filter(|word| word[0] == row) {
            line.insert(word[2] as usize - 1, ']');
            line.insert(word[1] as usize - 1, '[');
        }
        line.split('#').next().unwrap().trim().to_owned()
    };
    spread.differing.iter().map(|&row| format!("{} | {}", told(row, 0), told(row, 1))).collect()
}

#[test]
fn a_wrong_phi_is_one_word_on_each_side() {
    let mut series = series(&[PIPELINE]);
    let mut shown = |pane| differing(&series.show([4, 5], pane, &options(View::Tint)).unwrap());
    assert_eq!(shown(Pane::Ir), ["exit_loop [%raised] | exit_loop [%level]"]);
    let phi = "%final = OpPhi %uint %level %header";
    assert_eq!(shown(Pane::Assembly), [format!("{phi} [%raised] %body | {phi} [%level] %body")]);
}

#[test]
fn variables_that_become_phis_differ_only_in_the_assembly() {
    let mut series = series(&[PIPELINE]);
    for (pane, options) in forms() {
        let rows = differing(&series.show([1, 2], pane, &options).unwrap());
        assert_eq!(rows.is_empty(), pane == Pane::Ir, "{rows:#?}");
    }
}

#[test]
fn other_ids_are_no_difference() {
    let binary = crate::assemble(NEWTON, &AssembleOptions::default()).binary;
    let renumbered = crate::disassemble(&binary, &DisassembleOptions { raw_ids: true }).assembly;
    let mut series = series(&[NEWTON, &renumbered]);
    for (pane, options) in forms() {
        assert_eq!(differing(&series.show([1, 2], pane, &options).unwrap()), [""; 0]);
    }
    let id = series.follow(1, 2, "%hue").unwrap().id.unwrap();
    assert_ne!(id, "%hue");
    assert_eq!(series.follow(2, 1, &id).unwrap().id.unwrap(), "%hue");
}

#[test]
fn each_line_has_one_row_in_order() {
    let broken = NEWTON.replace("OpLoopMerge", "; OpLoopMerge").replace("OpReturn", "");
    let mut series = series(&[PIPELINE, NEWTON, &broken, "nothing"]);
    let count = series.stages().len() as u32;
    for stages in (1..=count).flat_map(|after| (1..=after).map(move |before| [before, after])) {
        for (pane, options) in forms() {
            let spread = series.show(stages, pane, &options).unwrap();
            assert_eq!(spread.pages[0].lines.len(), spread.pages[1].lines.len());
            for (side, page) in spread.pages.iter().enumerate() {
                let analysis = series.side(side).unwrap();
                let text = if spread.is_ir { analysis.ir() } else { analysis.assembly() };
                let own: Vec<_> = text.lines().collect();
                let rows = page.lines.iter().zip(page.text.split('\n')).filter(|it| *it.0 > 0);
                assert!(rows.clone().all(|(&line, shown)| own[line as usize - 1] == shown));
                assert!(rows.clone().map(|it| it.0).is_sorted_by(|a, b| a < b));
                let instructions = analysis.checked.module.instructions.len();
                assert_eq!(rows.count(), if spread.is_ir { own.len() } else { instructions });
            }
        }
    }
    assert!(!series.show([1, count - 1], Pane::Ir, &options(View::Tint)).unwrap().is_ir);
    assert!(series.show([1, count + 1], Pane::Ir, &options(View::Tint)).is_none());
}

#[test]
fn a_value_is_followed_in_both_directions() {
    let mut series = series(&[PIPELINE]);
    let kept = |id: &str| Some(Counterpart { id: Some(id.into()), change: None });
    assert_eq!(series.follow(1, 2, "%filled@loop_1"), kept("%final"));
    assert_eq!(series.follow(3, 4, "%final"), kept("%final"));
    assert_eq!(series.follow(2, 3, "%taps").unwrap().id, None);
    assert_eq!(series.follow(1, 2, "%counter").unwrap().id, None);
    for (from, to) in [(4, 5), (5, 4)] {
        let Counterpart { id, change } = series.follow(from, to, "%final").unwrap();
        assert_eq!(id.unwrap(), "%final");
        assert!(change.unwrap().ends_with("was %raised, now loop_1's %level"));
    }
}

#[test]
fn a_store_is_followed_to_its_new_line() {
    let lines = PIPELINE.lines().zip(1..).filter(|it| it.0.contains("OpStore %level_ptr"));
    let ids: Vec<_> = lines.map(|it| format!("store:{}", it.1)).collect();
    assert_eq!(series(&[PIPELINE]).follow(1, 2, &ids[0]).unwrap().id.as_ref(), Some(&ids[1]));
}

#[test]
fn nothing_is_followed_into_an_unrelated_module() {
    let mut series = series(&[PIPELINE, NEWTON]);
    assert!(series.has(6, "%main") && series.has(7, "%main") && !series.has(6, "%hue"));
    assert_eq!(series.follow(6, 7, "%main").unwrap().id, None);
}
