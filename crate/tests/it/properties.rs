//! What holds of every module, tried on random ones.

use std::collections::BTreeSet;

use proptest::prelude::*;
use spirv_throughline::ide::Analysis;
use spirv_throughline::{Input, Names, Pass, Role, RunOptions, Step, Value, read, read_ir};

use crate::programs::{Program, Transfer, programs};
use crate::{complete, options, whole};

const PROMOTE: &[Pass] = &[Pass::PromoteVars];

/// The lines of the stores that reach a load, by a search of the graph for each of its numbers.
/// Line 0 stands for the start of the function.
fn reaching_stores(program: &Program, block: usize, position: usize) -> BTreeSet<u32> {
    let blocks = &program.blocks;
    let (mut live, mut work) = (BTreeSet::new(), vec![0]);
    while let Some(block) = work.pop() {
        work.extend(live.insert(block).then_some(&blocks[block].targets).into_iter().flatten());
    }
    let (load, mut found) = (&blocks[block].touches[position], BTreeSet::new());
    for leaf in load.leaves.iter().filter(|_| live.contains(&block)) {
        let writes = |touch: &&Transfer| {
            touch.id.is_none() && touch.variable == load.variable && touch.leaves.contains(leaf)
        };
        let (mut seen, mut work) = (BTreeSet::new(), vec![(block, position)]);
        while let Some((block, end)) = work.pop() {
            match blocks[block].touches[..end].iter().rev().find(writes) {
                Some(store) => _ = found.insert(store.line),
                None if block == 0 => _ = found.insert(0),
                None => {
                    let parents = live.iter().filter(|&&parent| {
                        blocks[parent].targets.contains(&block) && seen.insert(parent)
                    });
                    work.extend(parents.map(|&parent| (parent, blocks[parent].touches.len())));
                }
            }
        }
    }
    found
}

/// The first results of a program, and whether it ended.
pub fn appended(analysis: &Analysis, coin: u32) -> (Vec<Value>, bool) {
    let mut options = RunOptions::default();
    options.max_steps = Some(500);
    options.inputs.insert("variable %coin".into(), f64::from(coin).into());
    let run = analysis.run(&options);
    match (&run.outputs["variable %out"], &run.outputs["variable %count"]) {
        (Value::List(out), &Value::Number(count)) => {
            (out[..out.len().min(count as usize)].into(), run.ok)
        }
        _ => panic!("{run:?}"),
    }
}

proptest! {
    #![proptest_config(crate::seeded(7, 64))]

    #[test]
    fn the_ir_verifies_and_has_each_instruction_once(program in programs()) {
        let (module, diagnostics) = read_ir(Input::Text(&program.text), &[]);
        prop_assert_eq!(diagnostics, []);
        prop_assert_eq!(module.unwrap().verify(), []);
        let reading = read(Input::Text(&program.text), &options(Names::Source, &[]));
        let first = program.text.lines().position(|line| line.contains("OpLabel")).unwrap();
        for (number, line) in (1..).zip(program.text.lines()).skip(first) {
            if !["OpLabel", "OpPhi", "Merge", "OpBranch", "OpSwitch", "OpFunctionEnd"].iter().any(|op| line.contains(op)) {
                let shows = |&(shown, &link): &(&str, &u32)| link == number && !shown.trim_start().starts_with(['$', '}']);
                prop_assert_eq!(reading.ir.lines().zip(&reading.links).filter(shows).count(), 1, "{}", line);
            }
        }
    }

    #[test]
    fn traces_are_complete_and_routes_are_whole(program in programs()) {
        for passes in [&[], PROMOTE] {
            let analysis = Analysis::new(Input::Text(&program.text), &options(Names::Source, passes));
            let reading = analysis.reading();
            prop_assert_eq!(complete::check(&reading), Ok(()));
            prop_assert_eq!(whole::check(&analysis, &reading.ir, |_| {}).err(), None, "{}", reading.ir);
        }
    }

    #[test]
    fn promotion_keeps_what_a_program_computes(program in programs()) {
        let [after, again] =
            [PROMOTE, &[Pass::PromoteVars; 2]].map(|passes| read_ir(Input::Text(&program.text), passes).0.unwrap());
        prop_assert_eq!(after.verify(), []);
        prop_assert!(!after.to_string().contains("ptr<function"));
        prop_assert_eq!(after.to_string(), again.to_string());
        let [before, after] = [&[], PROMOTE].map(|passes| Analysis::new(Input::Text(&program.text), &options(Names::Source, passes)));
        for coin in [1, 3, 5] {
            let [(before, has_ended), (after, _)] = [&before, &after].map(|analysis| appended(analysis, coin));
            // A run that is stopped has got further in one form than in the other.
            let compared = if has_ended { usize::MAX } else { before.len().min(after.len()) };
            prop_assert!(!before.is_empty() && !after.is_empty());
            prop_assert!(before.iter().take(compared).eq(after.iter().take(compared)), "{:?} {:?}", before, after);
        }
    }

    #[test]
    fn a_load_and_a_store_name_each_other_exactly_if_one_reaches_the_other(program in programs(), promotes: bool) {
        let analysis = Analysis::new(Input::Text(&program.text), &options(Names::Source, &PROMOTE[..promotes.into()]));
        let line = |step: &Step| if matches!(step.role, Role::Store | Role::Load) { step.place.assembly.line } else { 0 };
        let (mut expected, mut backwards, mut forwards) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for (block, data) in program.blocks.iter().enumerate() {
            for (position, touch) in data.touches.iter().enumerate() {
                let route = analysis.route(&touch.id.clone().unwrap_or(format!("store:{}", touch.line))).unwrap();
                if touch.id.is_some() {
                    expected.extend(reaching_stores(&program, block, position).into_iter().map(|store| (store, touch.line)));
                    let sources = route.origins.iter().filter(|step| !matches!(step.role, Role::Exit | Role::Arrival));
                    backwards.extend(sources.map(|store| (line(store), touch.line)));
                } else {
                    forwards.extend(route.steps.iter().filter(|step| step.role == Role::Load).map(|load| (touch.line, line(load))));
                }
            }
        }
        prop_assert_eq!(&backwards, &expected, "{}", program.text);
        expected.retain(|&(store, _)| store != 0);
        prop_assert_eq!(forwards, expected);
    }
}
