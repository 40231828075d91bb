//! A function's control-flow graph and its constructs, as the page draws them.
//!
//! Nothing here needs a sound function: the broken one is the one that people want to see.

use std::cmp::Reverse;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::{ConstructKind, EdgeKind, Graph, GraphBlock, GraphConstruct, GraphEdge};
use crate::cfg::{self, Block, BlockId, Constructs, Dominators, Function, Program};
use crate::diagnostic::{Finding, Findings, Severity};
use crate::sort::SharedSort;
use crate::spirv::{Id, Module, Op, Operand};
use crate::text::{Escaped, Lines, Span};

/// Merge instructions are drawn only if the module is `structured`, since they mean nothing else.
pub(crate) fn graph(
    module: &Module,
    function: &Function,
    structured: bool,
    findings: &Findings,
    lines: &Lines,
) -> Graph {
    if function.blocks.is_empty() {
        return Graph::default();
    }
    let branches = Dominators::new(&function.successors, BlockId::ENTRY);
    let tree = structured.then(|| Constructs::new(module, function));
    let blocks = function.blocks.iter().map(|(block, contents)| GraphBlock {
        id: Escaped(contents.name(module)).to_string(),
        assembly: lines.range(extent(module, contents)),
        terminator: contents
            .terminator
            .filter(|&index| !module[index].damaged)
            .map(|index| module.opcode_name(index))
            .unwrap_or_default(),
        instructions: (contents.instructions().count() + contents.terminator.iter().len()) as u32,
        construct: tree
            .as_ref()
            .and_then(|tree| tree.innermost(block))
            .map(|construct| construct.as_u32()),
        reachable: branches.reaches(block),
        missing: false,
        fault: None,
    });
    let constructs =
        tree.iter().flat_map(|tree| tree.all.values()).map(|construct| GraphConstruct {
            kind: match construct.kind {
                cfg::ConstructKind::Selection => ConstructKind::Selection,
                cfg::ConstructKind::Switch => ConstructKind::Switch,
                cfg::ConstructKind::Loop => ConstructKind::Loop,
                cfg::ConstructKind::Continue => ConstructKind::Continue,
            },
            header: construct.start().as_u32(),
            parent: construct.parent.map(|parent| parent.as_u32()),
        });
    let labels = function
        .blocks
        .iter()
        .rev()
        .filter_map(|(block, contents)| Some((contents.id(module)?, block.as_u32())));
    let mut drawing = Drawing {
        module,
        lines,
        order: tree.as_ref().map_or(&branches, |tree| &tree.dominators),
        numbers: labels.collect(),
        operands: FxHashMap::default(),
        graph: Graph {
            blocks: blocks.collect(),
            edges: Vec::new(),
            constructs: constructs.collect(),
        },
    };
    for (block, contents) in &function.blocks {
        drawing.add_branches(block, contents);
        if structured {
            drawing.add_declarations(block, contents);
        }
    }
    let span = module[function.definition].span.to(module[function.last].span);
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error);
    for error in errors.filter(|error| span.touches(error.span.start)) {
        drawing.mark_fault(function, error);
    }
    drawing.graph
}

/// From a block's label to its last instruction.
fn extent(module: &Module, block: &Block) -> Span {
    let last = block.terminator.or_else(|| block.instructions().last()).unwrap_or(block.label);
    module[block.label].span.to(module[last].span)
}

struct Drawing<'a> {
    module: &'a Module,
    lines: &'a Lines,
    /// An edge that goes against this order is a back edge.
    order: &'a Dominators,
    /// The block that each id stands for, missing ones included.
    numbers: FxHashMap<Id, u32>,
    /// The edge that each operand stands for, by where the operand starts.
    operands: FxHashMap<u32, usize>,
    graph: Graph,
}

impl Drawing<'_> {
    /// The block that an operand names, which is added as missing if the function has none.
    fn block_named(&mut self, operand: &Operand) -> Option<u32> {
        let (id, blocks) = (operand.id()?, &mut self.graph.blocks);
        let number = self.numbers.entry(id).or_insert_with(|| {
            blocks.push(GraphBlock {
                id: Escaped(self.module.short_name(id)).to_string(),
                assembly: self.lines.range(operand.span),
                terminator: String::new(),
                instructions: 0,
                construct: None,
                reachable: false,
                missing: true,
                fault: None,
            });
            blocks.len() as u32 - 1
        });
        Some(*number)
    }

    /// A switch has one edge for each distinct target, and a conditional branch always two.
    fn add_branches(&mut self, from: BlockId, block: &Block) {
        let Some(terminator) = block.terminator else { return };
        let op = self.module[terminator].op;
        let mut cases = FxHashMap::default();
        for (position, operand) in block.targets(self.module) {
            let Some(to) = self.block_named(operand) else { continue };
            let next = self.graph.edges.len();
            let edge = if op == Some(Op::Switch) { *cases.entry(to).or_insert(next) } else { next };
            if edge == next {
                self.add_edge(from, to, self.direction(from, to), operand);
            }
            self.operands.insert(operand.span.start, edge);
            let label = &mut self.graph.edges[edge].label;
            match (op, position) {
                (Some(Op::BranchConditional), 1) => *label += "true",
                (Some(Op::BranchConditional), _) => *label += "false",
                (Some(Op::Switch), 1) => *label += "default",
                (Some(Op::Switch), _) => {
                    *label += if label.is_empty() { "" } else { ", " };
                    let selector = &self.module.arguments(terminator)[position - 1];
                    self.module.write_literal(terminator, selector, label);
                }
                _ => {}
            }
        }
    }

    /// Among blocks that nothing leads to, the order of the text decides.
    fn direction(&self, from: BlockId, to: u32) -> EdgeKind {
        let place = |block| (self.order.position(block), block);
        let target = BlockId::from_u32(to);
        let goes_back = !self.graph.blocks[target.index()].missing
            && self.order.reaches(from) == self.order.reaches(target)
            && place(target) <= place(from);
        if goes_back { EdgeKind::Back } else { EdgeKind::Branch }
    }

    /// Goes by the instructions and not by [`Block::merge`], so that faulty ones are drawn too.
    fn add_declarations(&mut self, from: BlockId, block: &Block) {
        for index in block.instructions() {
            let kinds: &[EdgeKind] = match self.module[index].op {
                Some(Op::SelectionMerge) => &[EdgeKind::Merge],
                Some(Op::LoopMerge) => &[EdgeKind::Merge, EdgeKind::Continue],
                _ => continue,
            };
            for (&kind, operand) in kinds.iter().zip(self.module.arguments(index)) {
                if let Some(to) = self.block_named(operand) {
                    self.operands.insert(operand.span.start, self.graph.edges.len());
                    self.add_edge(from, to, kind, operand);
                }
            }
        }
    }

    fn add_edge(&mut self, from: BlockId, to: u32, kind: EdgeKind, operand: &Operand) {
        self.graph.edges.push(GraphEdge {
            from: from.as_u32(),
            to,
            kind,
            label: String::new(),
            assembly: self.lines.range(operand.span),
            fault: None,
        });
    }

    /// Marks the branch that an error names, and the edge whose operand it points at. An error with
    /// neither marks the block that it is in or after. The first error that marks something stays.
    fn mark_fault(&mut self, function: &Function, error: &Finding) {
        let (message, Graph { blocks, edges, .. }) = (Escaped(&error.message), &mut self.graph);
        let named = error
            .edge
            .as_ref()
            .map(|edge| [&edge.from, &edge.to].map(|id| Escaped(id).to_string()));
        let pointed_at = self.operands.get(&error.span.start);
        let mut is_marked = false;
        for (index, edge) in edges.iter_mut().enumerate() {
            let ends = [edge.from, edge.to].map(|block| &blocks[block as usize].id);
            let is_named = matches!(edge.kind, EdgeKind::Branch | EdgeKind::Back)
                && named.as_ref().is_some_and(|named| named.each_ref() == ends);
            if is_named || pointed_at == Some(&index) {
                edge.fault.get_or_insert_with(|| message.to_string());
                is_marked = true;
            }
        }
        if !is_marked {
            let has_begun = |block: &Block| self.module[block.label].span.start <= error.span.start;
            let begun = function.blocks.values().as_slice().partition_point(has_begun);
            blocks[begun.saturating_sub(1)].fault.get_or_insert_with(|| message.to_string());
        }
    }
}

/// Gives [`super::Outline::nesting`] and [`super::Outline::constructs`]. A header is in its own
/// construct, as in the graph.
pub(crate) fn nesting(module: &Module, program: &Program, lines: &Lines) -> (Vec<u32>, Vec<u32>) {
    let (mut depths, mut extents) = (vec![0; lines.count()], Vec::new());
    let has_constructs = |function: &&Function| {
        program.structured && function.blocks.values().any(|block| block.merge.is_some())
    };
    for function in program.functions.iter().filter(has_constructs) {
        let tree = Constructs::new(module, function);
        let mut members = vec![Members::NONE; tree.all.len()];
        let placed = function.blocks.iter().filter(|&(block, _)| tree.dominators.reaches(block));
        for ((block, contents), rank) in placed.zip(0..) {
            let span = extent(module, contents);
            let (first, last) = (lines.line(span.start), lines.line(span.end));
            let depth = tree.get(tree.innermost(block)).map_or(0, |construct| construct.depth);
            depths[first as usize - 1..last as usize].fill(depth);
            if let Some(construct) = tree.innermost(block) {
                members[construct.index()].add(Members {
                    count: 1,
                    first: (rank, first),
                    last: (rank, last),
                });
            }
        }
        for (id, construct) in tree.all.iter().rev() {
            let all = members[id.index()];
            if all.last.0 - all.first.0 + 1 == all.count {
                extents.push([all.first.1, all.last.1]);
            }
            if let Some(parent) = construct.parent {
                members[parent.index()].add(all);
            }
        }
    }
    // By first line, and of two that start together the longer first.
    extents.shared_sort_by_key(|&[first, last]| (first, Reverse(last)));
    (depths, extents.concat())
}

/// The blocks of a construct. Each end is a block's rank in the text and its outermost line.
#[derive(Clone, Copy)]
struct Members {
    count: u32,
    first: (u32, u32),
    last: (u32, u32),
}

impl Members {
    const NONE: Self = Self { count: 0, first: (u32::MAX, 0), last: (0, 0) };

    fn add(&mut self, more: Self) {
        self.count += more.count;
        self.first = self.first.min(more.first);
        self.last = self.last.max(more.last);
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use expect_test::expect;

    use super::*;
    use crate::Input;
    use crate::ide::Analysis;
    use crate::validate::tests::{folders::modules, shader};

    fn draw(blocks: &str) -> String {
        let (text, mut findings) = (shader(blocks), Findings::default());
        let module = crate::input::load(Input::Text(&text), &mut findings).module;
        let (program, lines) = (crate::validate::check(&module, &mut findings), Lines::new(&text));
        let graph = graph(&module, &program.functions[0], program.structured, &findings, &lines);
        let (depths, extents) = nesting(&module, &program, &lines);
        let mut out = String::new();
        for GraphBlock { id, assembly, terminator, construct, reachable, missing, .. } in
            &graph.blocks
        {
            let (line, depth) = (assembly.line, depths[assembly.line as usize - 1]);
            let state = if *missing {
                "missing"
            } else if *reachable {
                "reachable"
            } else {
                "dead"
            };
            writeln!(out, "{id} line {line} depth {depth} in {construct:?} {state} [{terminator}]")
                .unwrap();
        }
        for GraphEdge { from, to, kind, label, fault, .. } in &graph.edges {
            let fault = fault.as_deref().unwrap_or_default();
            writeln!(out, "{}", format!("{from} -> {to} {kind:?} [{label}] {fault}").trim_end())
                .unwrap();
        }
        for GraphConstruct { kind, header, parent } in &graph.constructs {
            writeln!(out, "{kind:?} at {header} in {parent:?}").unwrap();
        }
        out + &format!("extents {extents:?}\n")
    }

    #[test]
    fn a_switch_in_a_loop() {
        let drawing = draw(
            "to 1 | merge 6 5, to 2 | merge 4, switch 4 3 3 4 | to 4 | to 5 | to 1 6 | return",
        );
        expect![[r#"
            %b0 line 10 depth 0 in None reachable [OpBranch]
            %b1 line 12 depth 1 in Some(0) reachable [OpBranch]
            %b2 line 15 depth 2 in Some(1) reachable [OpSwitch]
            %b3 line 18 depth 2 in Some(1) reachable [OpBranch]
            %b4 line 20 depth 1 in Some(0) reachable [OpBranch]
            %b5 line 22 depth 1 in Some(2) reachable [OpBranchConditional]
            %b6 line 24 depth 0 in None reachable [OpReturn]
            0 -> 1 Branch []
            1 -> 2 Branch []
            1 -> 6 Merge []
            1 -> 5 Continue []
            2 -> 4 Branch [default, 2]
            2 -> 3 Branch [0, 1]
            2 -> 4 Merge []
            3 -> 4 Branch []
            4 -> 5 Branch []
            5 -> 1 Back [true]
            5 -> 6 Branch [false]
            Loop at 1 in None
            Switch at 2 in Some(0)
            Continue at 5 in Some(0)
            extents [12, 23, 15, 19, 22, 23]
        "#]]
        .assert_eq(&drawing);
    }

    #[test]
    fn faulty_and_missing_targets_are_drawn() {
        let drawing = draw("merge 4, to 1 4 | merge 3, to 2 3 | to 4 | to 9 | to 0");
        expect![[r#"
            %b0 line 10 depth 1 in Some(0) reachable [OpBranchConditional]
            %b1 line 13 depth 2 in Some(1) reachable [OpBranchConditional]
            %b2 line 16 depth 2 in Some(1) reachable [OpBranch]
            %b3 line 18 depth 1 in Some(0) reachable [OpBranch]
            %b4 line 20 depth 0 in None reachable [OpBranch]
            %b9 line 19 depth 1 in None missing []
            0 -> 1 Branch [true]
            0 -> 4 Branch [false]
            0 -> 4 Merge []
            1 -> 2 Branch [true]
            1 -> 3 Branch [false]
            1 -> 3 Merge []
            2 -> 4 Branch [] %b2 branches to %b4, which leaves the selection at %b1 without passing its merge block %b3
            3 -> 5 Branch [] no block has the label %b9; did you mean %b0?
            4 -> 0 Back [] %b4 branches to %b0, but nothing may branch to a function's first block
            Selection at 0 in None
            Selection at 1 in Some(0)
            extents [10, 19, 13, 17]
        "#]].assert_eq(&drawing);
    }

    /// The blocks and edges that are marked in any function.
    fn marks(text: &str) -> Vec<String> {
        let analysis = Analysis::new(Input::Text(text), &Default::default());
        let mut marks = Vec::new();
        for Graph { blocks, edges, .. } in (0..).map_while(|function| analysis.graph(function)) {
            let faulty = blocks.iter().filter(|block| block.fault.is_some());
            marks.extend(faulty.map(|block| block.id.clone()));
            let faulty = edges.iter().filter(|edge| edge.fault.is_some());
            marks
                .extend(faulty.map(|edge| format!("{} -> {} {:?}", edge.from, edge.to, edge.kind)));
        }
        marks
    }

    #[test]
    fn a_fault_marks_its_block_or_the_edge_that_declares_it() {
        for (blocks, mark) in [
            ("to 1 | to 2 3 | to 4 | to 4 | return", "%b1"),
            ("merge 3, to 1 3 | merge 3, to 2 3 | to 3 | return", "1 -> 3 Merge"),
            ("to 1 | merge 3 2, to 2 | to 3 | return", "%b1"),
            ("to 1 | merge 2 2, to 2 | return", "1 -> 2 Continue"),
        ] {
            assert_eq!(marks(&shader(blocks)), [mark], "{blocks}");
        }
    }

    #[test]
    fn every_function_without_an_ir_has_a_mark() {
        for (path, text) in modules("invalid") {
            let analysis = Analysis::new(Input::Text(&text), &Default::default());
            if analysis.checked.program.functions.iter().any(|function| !function.sound) {
                assert_ne!(marks(&text), [""; 0], "{path:?}");
            }
        }
    }

    #[test]
    fn a_construct_whose_blocks_stand_apart_has_no_extent() {
        let drawing = draw("merge 1, to 2 1 | return | to 1");
        assert!(drawing.ends_with("Selection at 0 in None\nextents []\n"), "{drawing}");
    }
}
