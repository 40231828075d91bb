//! The rules between the cases of a switch.
//!
//! A case is what one of the switch's targets dominates. It may fall through to the start of one
//! other case, which no other falls into and which the OpSwitch lists next. As in `spirv-val`, this
//! binds only the blocks that branches lead to from the start of the case.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::checker::StructureChecker;
use crate::cfg::{BlockId, Construct, ConstructKind, Edge};
use crate::diagnostic::Code;
use crate::validate::codes;

#[inline(never)]
pub(super) fn check(structure: &mut StructureChecker) {
    let tree = structure.tree;
    if tree.all.values().all(|construct| construct.kind != ConstructKind::Switch) {
        return;
    }
    let (case_of, live) = find_cases(structure);
    let function = structure.checker.function;
    let mut cases =
        Cases { structure, falls: FxHashMap::default(), fallen_into: FxHashMap::default() };
    for (from, to) in function.successors.edges() {
        if let (Some(case), Some(switch)) = (case_of[from], tree.innermost(from))
            && case_of[to] != Some(case)
            && tree.around(case) == Some(switch)
            && tree.around(to) == Some(switch)
            && live.contains(from)
            && !cases.structure.is_doubtful(from)
            && !cases.structure.misplaced.contains(to)
        {
            cases.check_crossing(&tree.all[switch], case, (from, to), case_of[to] == Some(to));
        }
    }
    if !cases.falls.is_empty() {
        for switch in tree.all.values().filter(|construct| construct.kind == ConstructKind::Switch)
        {
            cases.check_order(switch);
        }
    }
}

/// For each block the start of its innermost case, and the blocks that branches lead to from there.
fn find_cases(
    structure: &StructureChecker,
) -> (SecondaryMap<BlockId, Option<BlockId>>, EntitySet<BlockId>) {
    let (tree, successors) = (structure.tree, &structure.checker.function.successors);
    let switch_at = |block: BlockId| {
        let construct = &tree.all[tree.innermost(block)?];
        (construct.kind == ConstructKind::Switch && construct.header == block).then_some(construct)
    };
    let mut case_of: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
    let (mut live, mut work) = (EntitySet::new(), Vec::new());
    for &block in tree.dominators.order() {
        let Some(above) = tree.dominators.immediate(block) else { continue };
        if switch_at(above).is_none_or(|switch| switch.merge.block == block) {
            case_of[block] = case_of[above];
        } else if structure.checker.predecessors(block).binary_search(&above).is_ok() {
            case_of[block] = Some(block);
            // Outer cases come first, and their search has covered an inner case or none of it.
            work.push(block);
            while let Some(next) = work.pop() {
                if tree.dominators.dominates(block, next) && live.insert(next) {
                    work.extend(successors.targets(next));
                }
            }
        }
    }
    (case_of, live)
}

struct Cases<'a, 'b, 'c, 'd> {
    structure: &'d mut StructureChecker<'a, 'b, 'c>,
    /// For each case that falls through, its first edge that does.
    falls: FxHashMap<BlockId, Edge>,
    /// For each case that another falls into, that other.
    fallen_into: FxHashMap<BlockId, BlockId>,
}

impl Cases<'_, '_, '_, '_> {
    fn label(&self, block: BlockId) -> &str {
        self.structure.checker.label(block)
    }

    fn report(&mut self, switch: &Construct, code: Code, edge: Edge, rest: &str) {
        if !self.structure.checker.doubts.edges.contains(&edge) {
            let finding = self.structure.checker.bad_edge(code, edge, rest);
            self.structure.report_in(switch, finding);
        }
    }

    /// Checks an edge that leaves `case` and stays in the switch.
    fn check_crossing(&mut self, switch: &Construct, case: BlockId, edge: Edge, to_case: bool) {
        let to = edge.1;
        if !to_case {
            self.structure.misplaced.insert(to);
            let (this, merge) = (self.structure.describe(switch), self.label(switch.merge.block));
            let rest = format!(
                ", which is shared by several cases of {this}, but cases may meet only at the start of a case or in the merge block {merge}"
            );
            return self.report(switch, codes::BAD_CASE_EXIT, edge, &rest);
        }
        let rest = match (self.falls.get(&case), self.fallen_into.get(&to)) {
            (Some(&(_, other)), _) if other != to => format!(
                ", but the case {} already falls through to {}, and may fall into only one",
                self.label(case),
                self.label(other)
            ),
            (_, Some(&other)) if other != case => format!(
                ", but the case {} already falls through to it, and only one may",
                self.label(other)
            ),
            _ => {
                self.falls.entry(case).or_insert(edge);
                self.fallen_into.insert(to, case);
                return;
            }
        };
        self.structure.checker.doubts.headers.insert(switch.header);
        self.report(switch, codes::BAD_FALLTHROUGH, edge, &rest);
    }

    /// A case is listed just before the one that it falls into. A default that is not also listed
    /// has no place in the order, so what it falls into counts instead.
    fn check_order(&mut self, switch: &Construct) {
        let checker = &*self.structure.checker;
        if self.structure.is_doubtful(switch.header)
            || checker.doubts.sources.contains(&switch.header)
        {
            return;
        }
        let Some((&default, listed)) =
            checker.function.successors.targets(switch.header).split_first()
        else {
            return;
        };
        let unlisted = (!listed.contains(&default)).then_some(default);
        for (position, &case) in listed.iter().enumerate() {
            let Some(&edge) = self.falls.get(&case).filter(|_| case != switch.merge.block) else {
                continue;
            };
            let onwards =
                if Some(edge.1) == unlisted { self.falls.get(&default) } else { Some(&edge) };
            let Some(&(_, wanted)) = onwards else { continue };
            if listed.get(position + 1).is_none_or(|&next| next != case && next != wanted) {
                let (case, wanted) = (self.label(case), self.label(wanted));
                let rest = format!(
                    ", so the case {case} falls through to {wanted}, but the OpSwitch does not list it just before {wanted}"
                );
                // One case out of place also parts the two that it stands between.
                return self.report(switch, codes::BAD_FALLTHROUGH, edge, &rest);
            }
        }
    }
}
