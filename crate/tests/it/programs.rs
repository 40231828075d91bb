//! Random valid modules: any control flow, with phis and with variables of composite types.
//!
//! Branches follow a generator whose state is `%coin`, and results are appended to `%out`.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use proptest::prelude::*;

/// Each type's id, and the types of its elements by their place here.
const TYPES: [(&str, &[usize]); 5] = [
    ("%uint", &[]),
    ("%vec", &[0, 0, 0]),
    ("%pair", &[0, 0]),
    ("%record", &[0, 1, 2]),
    ("%records", &[3, 3]),
];

const DECLARATIONS: &str = "%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%0_ = OpConstant %uint 0
%1_ = OpConstant %uint 1
%2_ = OpConstant %uint 2
%vec = OpTypeVector %uint 3
%pair = OpTypeArray %uint %2_
%record = OpTypeStruct %uint %vec %pair
%records = OpTypeArray %record %2_
%signature = OpTypeFunction %void
%30_ = OpConstant %uint 30
%200_ = OpConstant %uint 200
%factor = OpConstant %uint 2891336453
%log = OpTypeArray %uint %200_
%shared = OpTypePointer CrossWorkgroup %uint
%shared_log = OpTypePointer CrossWorkgroup %log
%log_zero = OpConstantNull %log
%coin = OpVariable %shared CrossWorkgroup
%count = OpVariable %shared CrossWorkgroup %0_
%out = OpVariable %shared_log CrossWorkgroup %log_zero
";

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// None returns, one branches, two are a conditional and more a switch.
    pub targets: Vec<usize>,
    merge: Option<usize>,
    continue_target: Option<usize>,
    pub touches: Vec<Transfer>,
}

/// A load, if it has an id, or else a store.
#[derive(Clone, Debug)]
pub struct Transfer {
    pub id: Option<String>,
    pub line: u32,
    pub variable: usize,
    /// The paths of the numbers that it covers.
    pub leaves: Vec<Vec<usize>>,
}

#[derive(Clone)]
pub struct Program {
    pub text: String,
    pub blocks: Vec<Block>,
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub fn programs() -> impl Strategy<Value = Program> {
    Just(()).prop_perturb(|(), rng| {
        Maker { rng, blocks: vec![Block::default()], text: String::new(), count: 0 }.program()
    })
}

struct Maker {
    rng: proptest::test_runner::TestRng,
    blocks: Vec<Block>,
    text: String,
    count: usize,
}

impl Maker {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn block(&mut self) -> usize {
        self.blocks.push(Block::default());
        self.blocks.len() - 1
    }

    fn any_graph(&mut self) {
        let count = 2 + self.below(12);
        self.blocks.resize(count, Block::default());
        for block in 0..count - 1 {
            let extra = self.pick(&[0, 0, 1, 1, 1, 2, 3]);
            self.blocks[block].targets = (0..extra).map(|_| 1 + self.below(count - 1)).collect();
            let position = self.below(extra + 1);
            self.blocks[block].targets.insert(position, block + 1);
        }
    }

    /// Statements from `block` on, and then a branch to `end` or to one of the `jumps` out.
    fn region(&mut self, mut block: usize, end: Option<usize>, jumps: &[usize], in_loop: &[usize]) {
        while self.blocks.len() < 30 && self.below(3) > 0 {
            let (next, first, second) = (self.block(), self.block(), self.block());
            match self.below(4) {
                0 if !jumps.is_empty() => self.blocks[block].targets = vec![self.pick(jumps), next],
                1 => {
                    let body = self.block();
                    self.blocks[block].targets = vec![first];
                    let targets = self.pick(&[vec![body], vec![body, next]]);
                    self.blocks[first] = Block {
                        targets,
                        merge: Some(next),
                        continue_target: Some(second),
                        touches: vec![],
                    };
                    self.blocks[second].targets =
                        self.pick(&[vec![first], vec![first, next], vec![next, first]]);
                    self.region(body, Some(second), &[next, second], &[next, second]);
                }
                2 => {
                    (self.blocks[block].targets, self.blocks[block].merge) =
                        (vec![next, first, second], Some(next));
                    let (jumps, falls_to) =
                        ([in_loop, &[next]].concat(), self.pick(&[next, second]));
                    self.region(first, Some(falls_to), &jumps, in_loop);
                    self.region(second, Some(next), &jumps, in_loop);
                }
                _ => {
                    (self.blocks[block].targets, self.blocks[block].merge) =
                        (vec![first, second], Some(next));
                    [first, second]
                        .into_iter()
                        .for_each(|arm| self.region(arm, Some(next), jumps, in_loop));
                }
            }
            block = next;
        }
        self.blocks[block].targets = match self.below(8) {
            0 => Vec::new(),
            1 if !jumps.is_empty() => vec![self.pick(jumps)],
            _ => end.into_iter().collect(),
        };
    }

    /// Each block's dominators, by branches alone or with the declared edges too.
    fn dominators(&self, declared: bool) -> Vec<Option<BTreeSet<usize>>> {
        let (mut found, mut work) = (vec![None; self.blocks.len()], vec![(0, BTreeSet::new())]);
        while let Some((block, mut through)) = work.pop() {
            through.insert(block);
            let met = found[block].as_ref().map_or(through.clone(), |known| known & &through);
            if found[block].replace(met.clone()).as_ref() != Some(&met) {
                let Block { targets, merge, continue_target, .. } = &self.blocks[block];
                let extra = merge.iter().chain(continue_target).filter(|_| declared);
                work.extend(targets.iter().chain(extra).map(|&target| (target, met.clone())));
            }
        }
        found
    }

    fn emit(&mut self, op: &str, ty: &str, operands: &str) -> String {
        self.count += 1;
        writeln!(self.text, "%v{} = {op} {ty} {operands}", self.count).unwrap();
        format!("%v{}", self.count)
    }

    /// A number below 4.
    fn toss(&mut self) -> String {
        let state = self.emit("OpLoad", "%uint", "%coin");
        let product = self.emit("OpIMul", "%uint", &format!("{state} %factor"));
        writeln!(self.text, "OpStore %coin {product}").unwrap();
        self.emit("OpShiftRightLogical", "%uint", &format!("{product} %30_"))
    }

    fn append(&mut self, number: &str) {
        let count = self.emit("OpLoad", "%uint", "%count");
        let end = self.emit("OpAccessChain", "%shared", &format!("%out {count}"));
        let more = self.emit("OpIAdd", "%uint", &format!("{count} %1_"));
        writeln!(self.text, "OpStore {end} {number}\nOpStore %count {more}").unwrap();
    }

    fn program(mut self) -> Program {
        let is_shader = self.below(2) == 0;
        if is_shader {
            self.region(0, None, &[], &[])
        } else {
            self.any_graph()
        }
        let (capability, model) =
            if is_shader { ("Shader", "GLCompute") } else { ("Kernel", "Kernel") };
        self.text = format!(
            "OpCapability {capability}\nOpEntryPoint {model} %main \"main\"\n{DECLARATIONS}"
        );
        for (ty, _) in TYPES {
            writeln!(
                self.text,
                "{ty}_ptr = OpTypePointer Function {ty}\n{ty}_zero = OpConstantNull {ty}"
            )
            .unwrap();
        }
        self.text += "%main = OpFunction %void None %signature\n";
        let (live, shown) = (self.dominators(false), self.dominators(true));
        let mut order: Vec<_> =
            (0..self.blocks.len()).filter(|&block| shown[block].is_some()).collect();
        order.sort_by_key(|&block| live[block].as_ref().map_or(usize::MAX, BTreeSet::len));
        let variables: Vec<_> = (0..3).map(|_| self.below(TYPES.len())).collect();
        for &block in &order {
            writeln!(self.text, "%b{block} = OpLabel").unwrap();
            for (variable, &ty) in variables.iter().enumerate().filter(|_| block == 0) {
                let (ty, initializer) = (
                    TYPES[ty].0,
                    if variable == 0 { String::new() } else { format!("{}_zero", TYPES[ty].0) },
                );
                writeln!(self.text, "%x{variable} = OpVariable {ty}_ptr Function {initializer}")
                    .unwrap();
            }
            let parents =
                order.iter().filter(|&&parent| self.blocks[parent].targets.contains(&block));
            let inputs: String =
                parents.map(|parent| format!(" %last{parent} %b{parent}")).collect();
            let mut numbers: Vec<_> = live[block]
                .iter()
                .flatten()
                .filter(|&&above| above != block)
                .map(|above| format!("%last{above}"))
                .collect();
            numbers.push(if inputs.is_empty() || self.below(2) == 0 {
                "%2_".into()
            } else {
                self.emit("OpPhi", "%uint", &inputs)
            });
            for _ in 0..self.below(4) {
                let variable = self.below(variables.len());
                let touch = self.touch(variable, variables[variable], &mut numbers);
                self.blocks[block].touches.push(touch);
            }
            let (left, right) = (self.pick(&numbers), self.pick(&numbers));
            writeln!(self.text, "%last{block} = OpIAdd %uint {left} {right}").unwrap();
            self.append(&format!("%last{block}"));
            self.terminator(block);
        }
        Program { text: self.text + "OpFunctionEnd\n", blocks: self.blocks }
    }

    fn touch(&mut self, variable: usize, mut ty: usize, numbers: &mut Vec<String>) -> Transfer {
        let (mut pointer, mut path) = (format!("%x{variable}"), Vec::new());
        while !TYPES[ty].1.is_empty() && self.below(4) > 0 {
            path.push(self.below(TYPES[ty].1.len()));
            ty = TYPES[ty].1[path[path.len() - 1]];
            pointer = self.emit(
                "OpAccessChain",
                &format!("{}_ptr", TYPES[ty].0),
                &format!("{pointer} %{}_", path[path.len() - 1]),
            );
        }
        let parts = leaves(ty);
        let (id, line);
        if self.below(2) == 0 {
            let value = self.value(ty, numbers);
            writeln!(self.text, "OpStore {pointer} {value}").unwrap();
            (id, line) = (None, self.text.lines().count() as u32);
        } else {
            let loaded = self.emit("OpLoad", TYPES[ty].0, &pointer);
            (id, line) = (Some(loaded.clone()), self.text.lines().count() as u32);
            let indices: String =
                self.pick(&parts).iter().map(|index| format!(" {index}")).collect();
            let number = if ty == 0 {
                loaded
            } else {
                self.emit("OpCompositeExtract", "%uint", &(loaded + &indices))
            };
            self.append(&number);
            numbers.push(number);
        }
        Transfer {
            id,
            line,
            variable,
            leaves: parts.iter().map(|part| [&path[..], part].concat()).collect(),
        }
    }

    fn value(&mut self, ty: usize, numbers: &[String]) -> String {
        match (ty, self.below(3)) {
            (0, 0) => self.toss(),
            (0, _) => self.pick(numbers),
            _ => {
                let parts: Vec<_> =
                    TYPES[ty].1.iter().map(|&part| self.value(part, numbers)).collect();
                self.emit("OpCompositeConstruct", TYPES[ty].0, &parts.join(" "))
            }
        }
    }

    fn terminator(&mut self, block: usize) {
        let Block { targets, merge, continue_target, .. } = self.blocks[block].clone();
        let coin = self.toss();
        let heads = self.emit("OpULessThan", "%bool", &format!("{coin} %2_"));
        self.text += &match (merge, continue_target) {
            (Some(merge), Some(target)) => format!("OpLoopMerge %b{merge} %b{target} None\n"),
            (Some(merge), None) => format!("OpSelectionMerge %b{merge} None\n"),
            _ => String::new(),
        };
        self.text += &match targets[..] {
            [] => "OpReturn\n".into(),
            [only] => format!("OpBranch %b{only}\n"),
            [yes, no] => format!("OpBranchConditional {heads} %b{yes} %b{no}\n"),
            [default, ref cases @ ..] => {
                let cases: String = cases
                    .iter()
                    .zip(0..)
                    .map(|(case, number)| format!(" {number} %b{case}"))
                    .collect();
                format!("OpSwitch {coin} %b{default}{cases}\n")
            }
        };
    }
}

/// The path of each number in a type.
fn leaves(ty: usize) -> Vec<Vec<usize>> {
    let inner = |(index, &part): (usize, &usize)| {
        leaves(part).into_iter().map(move |rest| [&[index], &rest[..]].concat())
    };
    if ty == 0 {
        vec![Vec::new()]
    } else {
        TYPES[ty].1.iter().enumerate().flat_map(inner).collect()
    }
}
