//! Gives a loop the one way in and the one back edge that SPIR-V allows it.
//!
//! An initializer or a continuing block is *regular* if its own terminator goes to the loop's body,
//! and nothing else leaves it. The code of any other moves to where it may do as it likes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{
    BlockId, BlockRole, EdgeId, Event, InstructionId, Kind, Loop, Merge, Module, Target, Terminator,
};

pub(super) fn make_regular(ir: &mut Module, body: BlockId) {
    for block in irregular_blocks(ir, body) {
        let Some(looped) = ir.control_of(Target::Block(block)).and_then(|it| ir.as_loop(it)) else {
            continue;
        };
        let inside: FxHashSet<_> = ir.nested_instructions(block).collect();
        match ir.role(block) {
            BlockRole::Initializer => move_initializer(ir, looped, block, &inside),
            _ => move_continuing(ir, looped, inside),
        }
    }
}

fn irregular_blocks(ir: &Module, body: BlockId) -> Vec<BlockId> {
    let mut depths = FxHashMap::default();
    // For each open block, the least depth of a control that a terminator inside it names.
    let (mut reaches, mut found) = (Vec::<usize>::new(), Vec::new());
    for event in ir.walk(body) {
        let depth = reaches.len();
        match event {
            Event::Enter(_) => reaches.push(usize::MAX),
            Event::Instruction(instruction) => match ir.kind(instruction) {
                Kind::Operation(_) => {}
                Kind::Control(control) => _ = depths.insert(control, depth),
                Kind::Terminator(_) => {
                    let target = ir.edges(instruction).first().map(|&edge| ir.target(edge));
                    let block = ir.block_of(instruction).unwrap_or(body);
                    let looped = ir.control_of(Target::Block(block)).and_then(|it| ir.as_loop(it));
                    let is_regular = |it: Loop| {
                        reaches[depth - 1] >= depth && target == Some(Target::Block(it.body))
                    };
                    found.extend(
                        looped.filter(|&it| block != it.body && !is_regular(it)).map(|_| block),
                    );
                    let named = target.and_then(|it| depths.get(&ir.control_of(it)?));
                    reaches[depth - 1] = reaches[depth - 1].min(named.copied().unwrap_or(0));
                }
            },
            Event::Leave(_) => {
                let inner = reaches.pop();
                if let Some((outer, inner)) = reaches.last_mut().zip(inner) {
                    *outer = inner.min(*outer);
                }
            }
            Event::Close(_) => {}
        }
    }
    found
}

/// `scope { firsts = scope { the initializer }; loop (firsts) }`
fn move_initializer(
    ir: &mut Module,
    looped: Loop,
    initializer: BlockId,
    inside: &FxHashSet<InstructionId>,
) {
    let is_inside = |ir: &Module, edge| inside.contains(&ir.origin(edge));
    let instruction = ir.control_instruction(looped.control);
    let (body, after) = (Target::Block(looped.body), Target::After(looped.control));
    let outer = ir.build_before(instruction).scope(&[]);
    let inner = ir.build_in(outer.body).scope(&[]);
    let (after_outer, after_inner) = (Target::After(outer.control), Target::After(inner.control));
    ir.move_instructions(&[instruction], outer.body, None);
    ir.move_contents(initializer, inner.body, None);

    ir.move_receivers(after, after_outer);
    let results = ir.copy_receivers(after_outer, after);
    ir.redirect(after, after_outer, is_inside);
    ir.build_in(outer.body).jump_with(after_outer, &results);

    let firsts = ir.copy_receivers(body, after_inner);
    ir.redirect(body, after_inner, is_inside);
    ir.build_in(initializer).jump_with(body, &firsts);
}

/// `loop { scope { the body }; the continuing block }`, in which `continue` leaves the scope.
fn move_continuing(ir: &mut Module, looped: Loop, mut inside: FxHashSet<InstructionId>) {
    let (body, continuing) = (Target::Block(looped.body), Target::Block(looped.continuing));
    let mut break_ifs: Vec<_> = ir.incoming(body).iter().map(|&edge| ir.origin(edge)).collect();
    break_ifs.retain(|&it| ir.kind(it) == Kind::Terminator(Terminator::BreakIf));
    inside.extend(break_ifs.iter().map(|&break_if| split(ir, break_if)));
    ir.remove_instructions(break_ifs);

    let code: Vec<_> = ir.all_instructions(looped.body).collect();
    let scope = ir.build_in(looped.body).scope(&[]);
    ir.move_instructions(&code, scope.body, None);
    ir.move_contents(looped.continuing, looped.body, None);
    ir.move_receivers(continuing, Target::After(scope.control));
    ir.redirect(continuing, Target::After(scope.control), |_, _| true);

    let nexts = ir.copy_receivers(body, continuing);
    ir.redirect(body, continuing, |ir, edge| inside.contains(&ir.origin(edge)));
    ir.build_in(looped.continuing).jump_with(body, &nexts);
}

/// Puts `if c { exit_loop }; next_iteration` before a `break_if`, and gives the `next_iteration`.
fn split(ir: &mut Module, break_if: InstructionId) -> InstructionId {
    let way = |edge: EdgeId| (ir.target(edge), ir.argument_values(edge));
    let (again, out) = (way(ir.edges(break_if)[0]), way(ir.edges(break_if)[1]));
    let condition = ir.value(ir.operands(break_if)[0]);
    let mut builder = ir.build_before(break_if);
    let test = builder.unchecked_if(condition, &[]);
    builder.controls[test.control].merge = Merge::None;
    let edge = builder.jump_with(again.0, &again.1);
    builder.at_end(test.on_true).jump_with(out.0, &out.1);
    builder.at_end(test.on_false).jump(Target::After(test.control));
    ir.origin(edge)
}
