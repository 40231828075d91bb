//! The rules of ids that need no graph: each is defined once, is of the kind that its use wants,
//! and comes before that use. Order within one function is left to [`super::availability`].

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::Checker;
use super::codes;
use super::home::Home;
use super::kinds::{self, Kind};
use crate::diagnostic::{Code, Finding};
use crate::spirv::{self, Id, InstructionIndex, Module, Op, OperandKind};
use crate::text::Span;

/// One mention of an id.
#[derive(Clone, Copy)]
struct Use {
    id: Id,
    user: InstructionIndex,
    span: Span,
    wanted: Option<Kind>,
}

/// `is_unfinished` says that the input ends inside a function.
#[inline(never)]
pub(super) fn check(checker: &mut Checker, is_unfinished: bool) {
    let module = checker.module;
    let mut ids = Ids {
        checker,
        forward_pointers: FxHashSet::default(),
        unread: None,
        undefined: Vec::new(),
        last_of_wrong_kind: None,
        is_unfinished,
    };
    for (index, instruction) in &module.instructions {
        if let Some(op) =
            kinds::judged_as(instruction).filter(|_| ids.checker.homes[index] != Home::Stray)
        {
            ids.check_instruction(index, op);
        }
    }
    if !ids.undefined.is_empty() && !module.cut_short && !module.is_piece {
        ids.report_undefined();
    }
}

struct Ids<'a, 'b> {
    checker: &'b mut Checker<'a>,
    forward_pointers: FxHashSet<Id>,
    /// What [`unread_results`] gives, once an id lacks a definition.
    unread: Option<FxHashSet<(u32, bool)>>,
    undefined: Vec<Use>,
    /// The last instruction that was reported for an operand of the wrong kind.
    last_of_wrong_kind: Option<InstructionIndex>,
    is_unfinished: bool,
}

impl Ids<'_, '_> {
    fn check_instruction(&mut self, user: InstructionIndex, op: Op) {
        let module = self.checker.module;
        if let Some(id) = module[user].result.filter(|&id| module.definition(id) != Some(user)) {
            self.report_duplicate(id, user);
        }
        if let Some(id) = module[user].result_type {
            let span = module.operands(user)[0].span;
            self.check_use(Use { id, user, span, wanted: Some(Kind::Type) }, |_| false);
        }
        for (position, operand) in module.arguments(user).iter().enumerate() {
            let Some(id) = operand.id() else { continue };
            let wanted = kinds::wanted(module, user, op, position);
            let forwards = |ids: &Self| {
                kinds::may_refer_forwards(module, user, op, position, ids.checker.kinds[id])
                    || (kinds::declares_type(op) && ids.forward_pointers.contains(&id))
            };
            if !self.check_use(Use { id, user, span: operand.span, wanted }, forwards) {
                self.checker.mark(user, position);
            }
        }
        if op == Op::TypeForwardPointer {
            self.forward_pointers.extend(module.id_argument(user, 0));
        }
    }

    /// Tells whether the use is in order.
    #[inline(always)]
    fn check_use(&mut self, found: Use, may_refer_forwards: impl Fn(&Self) -> bool) -> bool {
        let Some(definition) = self.checker.module.definition(found.id) else {
            let is_cut_off = self.is_unfinished
                && (matches!(found.wanted, Some(Kind::Label | Kind::Function))
                    || may_refer_forwards(self));
            return !is_cut_off && self.check_undefined(found);
        };
        match (self.checker.kinds[found.id], found.wanted) {
            (Kind::Spoiled, _) => return false,
            (kind, Some(wanted)) if kind != wanted && kind != Kind::Opaque => {
                self.report_wrong_kind(found, kind, wanted);
                return false;
            }
            _ => {}
        }
        let is_local = |index: InstructionIndex| self.checker.homes[index].function().is_some();
        let left_to_dominance =
            || is_local(definition) && is_local(found.user) && found.wanted != Some(Kind::Type);
        let in_order = definition < found.user || left_to_dominance() || may_refer_forwards(self);
        if !in_order && self.checker.first_misuse(found.id, found.user) {
            let finding = use_before_definition(self.checker, found.id, found.user, found.span);
            self.checker.report(finding);
        }
        in_order
    }

    /// Tells whether an instruction that we cannot read may define the id. An opcode of the future
    /// may define anything but a label.
    #[cold]
    fn check_undefined(&mut self, found: Use) -> bool {
        let module = self.checker.module;
        let unread = self.unread.get_or_insert_with(|| unread_results(module));
        let is_excused = |damaged| unread.contains(&(module.ids[found.id].number, damaged));
        let excused = is_excused(true) || (found.wanted != Some(Kind::Label) && is_excused(false));
        if !excused {
            self.undefined.push(found);
        }
        excused
    }

    #[cold]
    fn report_duplicate(&mut self, id: Id, second: InstructionIndex) {
        let module = self.checker.module;
        let Some(first) = module.definition(id) else { return };
        let message = format!("{} is defined a second time", self.checker.name(id));
        let finding = Finding::error(codes::DUPLICATE_ID, module.result_span(second), message);
        self.checker.report(finding.related(module.result_span(first), "it is first defined here"));
    }

    #[cold]
    fn report_wrong_kind(&mut self, found: Use, kind: Kind, wanted: Kind) {
        // Operands that are swapped or shifted are one fault.
        if self.checker.first_misuse(found.id, found.user)
            && self.last_of_wrong_kind.replace(found.user) != Some(found.user)
        {
            let message = format!(
                "{} is {}, but {} needs {} here",
                self.checker.name(found.id),
                kind.described(),
                self.checker.module.opcode_name(found.user),
                wanted.described()
            );
            let finding = self.error(codes::WRONG_KIND, found, message);
            self.checker.report(self.checker.with_definition(finding, found.id));
        }
    }

    /// An error about a use, with its edge if it is the target of a branch.
    fn error(&self, code: Code, found: Use, message: String) -> Finding {
        let module = self.checker.module;
        let finding = Finding::error(code, found.span, message);
        let branches =
            matches!(module[found.user].op, Some(Op::Branch | Op::BranchConditional | Op::Switch));
        if !branches || found.wanted != Some(Kind::Label) || self.checker.is_full() {
            return finding;
        }
        let home = self.checker.homes[found.user];
        let before = (0..found.user.index()).rev().map(InstructionIndex::new);
        let label = before.take_while(|&index| self.checker.homes[index] == home).last();
        match label.and_then(|label| module[label].result) {
            Some(from) => finding.edge(self.checker.name(from), self.checker.name(found.id)),
            None => finding,
        }
    }

    /// One error for each id, or one for them all where a module's declarations are missing.
    #[cold]
    fn report_undefined(&mut self) {
        const MANY: usize = 8;
        /// A suggestion compares thousands of names.
        const SUGGESTED: usize = 32;
        let module = self.checker.module;
        let (labels, mut others): (Vec<Use>, Vec<Use>) = first_uses(module, &self.undefined)
            .into_iter()
            .partition(|found| found.wanted == Some(Kind::Label));
        let is_excerpt = !module
            .instructions
            .values()
            .any(|instruction| instruction.opcode == Op::MemoryModel as u16);
        let lacks_types = others.iter().any(|found| found.wanted == Some(Kind::Type));
        if (is_excerpt && others.len() > 1) || (lacks_types && others.len() >= MANY) {
            let span = others[0].span;
            let missing: Vec<_> = others.drain(..).map(|found| found.id).collect();
            self.checker.report(Finding::error(
                codes::MISSING_DECLARATIONS,
                span,
                missing_declarations(module, &missing),
            ));
        }
        for (count, found) in labels.into_iter().chain(others).enumerate() {
            let name = self.checker.name(found.id);
            let mut message = match found.wanted {
                Some(Kind::Label) => format!("no block has the label {name}"),
                _ => format!("nothing defines {name}"),
            };
            if count < SUGGESTED
                && let Some(likely) = self.likely_meant(found)
            {
                message = format!("{message}; did you mean {likely}?");
            }
            let finding = self.error(codes::UNDEFINED_ID, found, message);
            self.checker.report(finding);
        }
    }

    /// The most similar name of the right kind, among the first definitions and the nearest.
    fn likely_meant(&self, found: Use) -> Option<&str> {
        const REACH: usize = 2000;
        let checker = &*self.checker;
        let is_number = |name: &str| name.bytes().skip(1).all(|byte| byte.is_ascii_digit());
        if is_number(checker.name(found.id)) {
            return None;
        }
        let (at, function) = (found.user.index(), checker.homes[found.user].function());
        let near = at.saturating_sub(REACH).max(REACH)..at + REACH;
        let candidates = (0..REACH).chain(near).map(InstructionIndex::new).filter_map(|index| {
            let id = checker.module.instructions.get(index)?.result?;
            let owner = checker.homes[index].function();
            let is_visible = owner.is_none() || function.is_none() || owner == function;
            let fits = found.wanted.is_none_or(|wanted| wanted == checker.kinds[id]);
            (is_visible && fits && index != found.user).then(|| checker.name(id))
        });
        spirv::suggest(checker.name(found.id), candidates)
    }
}

/// The one error of a piece, for all that it lacks.
pub(super) fn missing_from_piece(module: &Module) -> Finding {
    let mut seen = FxHashSet::default();
    let undefined =
        module.operands.iter().filter(|operand| !operand.span.is_empty()).filter_map(|operand| {
            let id =
                operand.id().filter(|&id| module.definition(id).is_none() && seen.insert(id))?;
            Some((id, operand.span))
        });
    let (missing, spans): (Vec<_>, Vec<_>) = undefined.unzip();
    let shown = module.instructions.values().find(|instruction| !instruction.is_made_up());
    let span = spans.first().copied().or(shown.map(|first| first.span)).unwrap_or_default();
    let mut message = "this is a piece of a module, and only what it shows is judged".to_string();
    if module.instructions.values().any(|instruction| instruction.is_made_up()) {
        message += "; the paths through what it leaves out are a guess";
    }
    if !missing.is_empty() {
        message = format!("{message}; {}", missing_declarations(module, &missing));
    }
    Finding::error(codes::MISSING_DECLARATIONS, span, message)
}

fn missing_declarations(module: &Module, missing: &[Id]) -> String {
    const LISTED: usize = 40;
    let names: Vec<_> = missing.iter().take(LISTED).map(|&id| module.short_name(id)).collect();
    let names = names.join(", ");
    match missing.len() {
        1 => format!("the declaration of {names} is missing"),
        count @ ..=LISTED => format!("the declarations of {count} ids are missing: {names}"),
        count => format!(
            "the declarations of {count} ids are missing: {names} and {} more",
            count - LISTED
        ),
    }
}

pub(super) fn use_before_definition(
    checker: &Checker,
    id: Id,
    user: InstructionIndex,
    span: Span,
) -> Finding {
    let name = checker.name(id);
    if checker.module.definition(id) == Some(user) {
        let message = format!("{name} is used in its own definition");
        return Finding::error(codes::USE_BEFORE_DEFINITION, span, message);
    }
    let message = format!("{name} is used before it is defined");
    checker.with_definition(Finding::error(codes::USE_BEFORE_DEFINITION, span, message), id)
}

/// The first use of each id. A name or a decoration stands for
/// it only if there is no other.
fn first_uses(module: &Module, uses: &[Use]) -> Vec<Use> {
    let annotates = |found: &Use| module[found.user].op.is_some_and(kinds::annotates);
    let (mut firsts, mut places) = (Vec::<Use>::new(), FxHashMap::default());
    for found in uses {
        let place = *places.entry(found.id).or_insert(firsts.len());
        match firsts.get_mut(place) {
            None => firsts.push(*found),
            Some(first) if annotates(first) && !annotates(found) => *first = *found,
            Some(_) => {}
        }
    }
    firsts
}

/// The numbers that may be results of instructions we cannot read, each with whether that is for
/// damage. A result is the first or the second operand.
fn unread_results(module: &Module) -> FxHashSet<(u32, bool)> {
    let mut results = FxHashSet::default();
    for (index, instruction) in &module.instructions {
        if !instruction.is_understood() && instruction.result.is_none() {
            let numbers =
                module.operands(index).iter().take(2).filter_map(|operand| match operand.kind {
                    OperandKind::Unknown => Some(operand.word()),
                    _ => Some(module.ids[operand.id()?].number),
                });
            results.extend(numbers.map(|number| (number, instruction.damaged)));
        }
    }
    results
}
