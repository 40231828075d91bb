//! Gives each edit its sentence and its places.

use super::speaker::{Speaker, both_names};
use crate::compare::{AFTER, BEFORE, Edit, Fact, Holder, Matching, Part, Side, Slot, Topic, Use};
use crate::ide::route::count;
use crate::ir::{Kind, Type, TypeId};
use crate::sort::SharedSort;
use crate::spirv::grammar::{self, Enumeration};
use crate::spirv::{InstructionIndex, Op, shorten};
use crate::text::Escaped;
use crate::{Change, ChangeKind, Version};

/// So few changes are listed even between modules that have little in common.
const FEW: usize = 8;
/// How many of one instruction's operands a sentence tells.
const TOLD: usize = 4;

type Places = [Option<InstructionIndex>; 2];

/// In the order of the text. Both texts have the same order, near enough, so either place serves.
pub(super) fn of(speakers: &[Speaker; 2], matching: &Matching, edits: &[Edit]) -> Vec<Change> {
    let teller = Teller { speakers, matching };
    if edits.len() > FEW && matching.are_unrelated() {
        let message = "the two modules have little in common, so their changes are not listed";
        return vec![teller.change(ChangeKind::Unmatched, message, [None; 2])];
    }
    let [before, after] = speakers.each_ref().map(|it| it.checked.module.instructions.len() as u64);
    let mut told: Vec<_> = edits.iter().map(|edit| teller.tell(edit)).collect();
    told.shared_sort_by_key(|(.., places)| {
        match places.map(|place| place.map(|it| it.as_u32() as u64)) {
            [Some(place), _] => place * after,
            [None, place] => place.unwrap_or(0) * before,
        }
    });
    told.into_iter().map(|(kind, message, places)| teller.change(kind, &message, places)).collect()
}

struct Teller<'a, 's> {
    speakers: &'a [Speaker<'s>; 2],
    matching: &'a Matching<'a>,
}

impl Teller<'_, '_> {
    fn change(&self, kind: ChangeKind, message: &str, places: Places) -> Change {
        let [before, after] = self.each(|side, speaker| places[side].map(|it| speaker.range(it)));
        Change { kind, message: Escaped(message).to_string(), before, after }
    }

    fn each<T>(&self, ask: impl Fn(Side, &Speaker) -> T) -> [T; 2] {
        [BEFORE, AFTER].map(|side| ask(side, &self.speakers[side]))
    }

    fn places(&self, parts: [Part; 2]) -> Places {
        self.each(|side, speaker| speaker.index(parts[side]))
    }

    fn tell(&self, edit: &Edit) -> (ChangeKind, String, Places) {
        let names = |parts| both_names(self.speakers, parts);
        match *edit {
            Edit::Only { side, part, more } => self.only(side, part, more),
            Edit::Altered(parts) => self.altered(parts),
            Edit::Swapped(parts) => {
                let message = format!("{}: its arms are swapped", names(parts));
                (ChangeKind::Branch, message, self.places(parts))
            }
            Edit::Operands(ref uses) => {
                (ChangeKind::Operand, self.operands(uses), self.places_of_use(uses[0]))
            }
            Edit::Replaced(ref uses) => {
                let [was, now] = self.operand_values(uses[0]);
                let message = format!("{now} replaces {was}, in {}", count(uses.len(), "use"));
                (ChangeKind::Operand, message, self.places_of_use(uses[0]))
            }
            Edit::Moved { parts, more, is_in_same_block } => {
                (ChangeKind::Moved, self.moved(parts, more, is_in_same_block), self.places(parts))
            }
            Edit::Retyped { types, of } => {
                let [was, now] = self.each(|side, speaker| speaker.ty(types[side]));
                let is_whole = (0..2).all(|side| {
                    let ir = self.speakers[side].ir;
                    of[side].value(ir).is_some_and(|value| ir.type_of(value) == types[side])
                });
                let which = if is_whole { "the type of" } else { "in the type of" };
                let message = format!("{which} {}: was {was}, now {now}", names(of));
                let places = if is_whole { self.places(of) } else { self.places_of_types(types) };
                (ChangeKind::Type, message, places)
            }
            Edit::Stated { holder, ref facts } => self.stated(holder, facts),
            Edit::Unread(parts) => {
                let message =
                    format!("{} has a faulty branch, so it is not compared", names(parts));
                (ChangeKind::Unmatched, message, self.places(parts))
            }
        }
    }

    fn only(&self, side: Side, part: Part, more: usize) -> (ChangeKind, String, Places) {
        let speaker = &self.speakers[side];
        let (kind, verb) = match side {
            BEFORE => (ChangeKind::Removed, "is removed from"),
            _ => (ChangeKind::Added, "is added to"),
        };
        let home = speaker.home(part).unwrap_or_else(|| "the module".into());
        let mut message = match part {
            Part::Block(_) if side == BEFORE => format!("{} is removed", speaker.part(part)),
            Part::Block(_) => format!("{} is added", speaker.part(part)),
            _ => format!("{} {verb} {home}", speaker.definition(part)),
        };
        if more > 0 {
            message += &format!(", with {}", count(more, "instruction"));
        }
        (kind, message, self.each(|at, speaker| (at == side).then(|| speaker.index(part))?))
    }

    fn altered(&self, parts: [Part; 2]) -> (ChangeKind, String, Places) {
        let [was, now] = self.each(|side, speaker| match parts[side] {
            Part::Instruction(instruction) => speaker.action(instruction),
            part => speaker.part(part),
        });
        let speaker = &self.speakers[AFTER];
        let is_branch = matches!(parts[AFTER], Part::Instruction(it)
            if matches!(speaker.ir.kind(it), Kind::Terminator(_)));
        let subject = match (parts[AFTER].value(speaker.ir), speaker.home(parts[AFTER])) {
            (None, Some(home)) if is_branch => format!("the end of {home}"),
            (None, Some(home)) => format!("in {home}"),
            _ => both_names(self.speakers, parts),
        };
        let kind = if is_branch { ChangeKind::Branch } else { ChangeKind::Operation };
        (kind, format!("{subject}: was {was}, now {now}"), self.places(parts))
    }

    fn moved(&self, parts: [Part; 2], more: usize, is_in_same_block: bool) -> String {
        let [from, to] = self.each(|side, speaker| speaker.home(parts[side]).unwrap_or_default());
        let how = match parts[AFTER] {
            Part::Parameter(_) => format!("has another place among the parameters of {to}"),
            _ if is_in_same_block => format!("has moved past an effect in {to}"),
            _ => format!("has moved from {from} to {to}"),
        };
        let with =
            if more > 0 { format!(", with {}", count(more, "other")) } else { String::new() };
        format!("{} {how}{with}", both_names(self.speakers, parts))
    }

    fn operands(&self, uses: &[Use]) -> String {
        let (user, speaker) = (uses[0].user, &self.speakers[AFTER]);
        let subject = match (user[AFTER], user[AFTER].value(speaker.ir)) {
            (Part::Instruction(instruction), Some(_)) => {
                format!("{} = {}", both_names(self.speakers, user), speaker.opcode(instruction))
            }
            _ => both_names(self.speakers, user),
        };
        if let [one, other] = uses
            && matches!(one.slot, Slot::Operand(_))
            && self.matching.partner(BEFORE, one.values[BEFORE]) == Some(other.values[AFTER])
            && self.matching.partner(BEFORE, other.values[BEFORE]) == Some(one.values[AFTER])
        {
            let [second, first] = self.operand_values(*one);
            return format!("{subject}: its operands {first} and {second} are swapped");
        }
        let told = uses.iter().take(TOLD).map(|&found| {
            let [was, now] = self.operand_values(found);
            format!("{}: was {was}, now {now}", self.slot(found))
        });
        let rest = (uses.len() > TOLD).then(|| format!("and {} more", uses.len() - TOLD));
        format!("{subject}, {}", told.chain(rest).collect::<Vec<_>>().join("; "))
    }

    fn slot(&self, Use { user, slot, .. }: Use) -> String {
        let speaker = &self.speakers[AFTER];
        let op = if let Part::Instruction(it) = user[AFTER] { speaker.ir.op(it) } else { None };
        match (slot, op) {
            (Slot::Input(sources), _) => match speaker.edge_to(user[AFTER], sources[AFTER]) {
                Some(edge) => format!("at {}", speaker.edge(edge)),
                None => "an input".into(),
            },
            (_, Some(Op::BranchConditional)) => "the condition".into(),
            (_, Some(Op::Switch)) => "the selector".into(),
            (Slot::Operand(0), Some(Op::Load | Op::Store)) => "the pointer".into(),
            (Slot::Operand(0), Some(Op::FunctionCall)) => "the function".into(),
            (Slot::Operand(at), Some(Op::FunctionCall)) => format!("argument {at}"),
            (Slot::Operand(1), Some(Op::Store)) | (_, Some(Op::ReturnValue)) => "the value".into(),
            (Slot::Operand(at), _) => format!("operand {}", at + 1),
        }
    }

    /// A value that only one side has is told with its opcode, and so are two of one name.
    fn operand_values(&self, Use { values, .. }: Use) -> [String; 2] {
        let names = self.each(|side, speaker| speaker.part(values[side]));
        self.each(|side, speaker| match values[side] {
            part @ Part::Instruction(instruction)
                if names[0] == names[1] || self.matching.partner(side, part).is_none() =>
            {
                format!("{} ({})", names[side], speaker.opcode(instruction))
            }
            _ => names[side].clone(),
        })
    }

    fn places_of_use(&self, Use { user, slot, .. }: Use) -> Places {
        let Slot::Input(sources) = slot else { return self.places(user) };
        self.each(|side, speaker| {
            speaker.index_of_input(user[side], speaker.edge_to(user[side], sources[side])?)
        })
    }

    fn places_of_types(&self, types: [TypeId; 2]) -> Places {
        self.each(|side, speaker| speaker.ir.origins.types[types[side]].expand())
    }

    fn stated(&self, holder: Holder, facts: &[Option<Fact>; 2]) -> (ChangeKind, String, Places) {
        let (subject, places) = match holder {
            Holder::Module => ("the module".into(), [None; 2]),
            Holder::Part(parts) => (both_names(self.speakers, parts), self.places(parts)),
            Holder::Type(types, member) => {
                (self.type_name(types[AFTER], member), self.places_of_types(types))
            }
        };
        let texts = self.each(|side, speaker| facts[side].as_ref().map(|it| spell(speaker, it)));
        let message = match texts {
            [Some((noun, was)), Some((_, now))] => {
                format!("{subject}'s {noun}: was {was}, now {now}")
            }
            [Some((noun, was)), None] => format!("{subject} loses the {noun} {was}"),
            [None, Some((noun, now))] => format!("{subject} gains the {noun} {now}"),
            [None, None] => subject,
        };
        let places = self.each(|side, speaker| {
            let line = facts[side].as_ref().and_then(|it| header_line(speaker, it, places[side]));
            line.or(places[side])
        });
        (ChangeKind::Statement, message, places)
    }

    fn type_name(&self, ty: TypeId, member: Option<usize>) -> String {
        let speaker = &self.speakers[AFTER];
        let (ir, module) = (speaker.ir, &speaker.checked.module);
        let id = ir.origins.types[ty].expand().and_then(|index| module[index].result);
        let name = id.map_or_else(|| speaker.ty(ty), |id| module.short_name(id).into());
        let (&Type::Struct(id), Some(at)) = (&ir[ty], member) else { return name };
        match ir[id].members[at].name {
            Some(member) => format!("{name}'s member {}", shorten(&ir[member])),
            None => format!("{name}'s member {at}"),
        }
    }
}

fn enumerant(enumeration: Enumeration, word: u32) -> String {
    grammar::enumerant_name(enumeration, word).map_or_else(|| word.to_string(), String::from)
}

/// What sort of fact it is, and what it states.
fn spell(speaker: &Speaker, Fact { topic, operands }: &Fact) -> (&'static str, String) {
    let ir = speaker.ir;
    let (noun, start) = match *topic {
        Topic::Version(Version { major, minor }) => ("version", format!("{major}.{minor}")),
        Topic::Capability(word) => ("capability", enumerant(Enumeration::CAPABILITY, word)),
        Topic::Extension(name) => ("extension", shorten(&ir[name])),
        Topic::AddressingModel(word) => {
            ("addressing model", enumerant(Enumeration::ADDRESSING_MODEL, word))
        }
        Topic::MemoryModel(word) => ("memory model", enumerant(Enumeration::MEMORY_MODEL, word)),
        Topic::WorkgroupSize => ("WorkgroupSize", String::new()),
        Topic::EntryPoint(stage, name) => {
            let model = enumerant(Enumeration::EXECUTION_MODEL, stage.word());
            ("entry point", format!("{model} \"{}\"", shorten(&ir[name])))
        }
        Topic::Interface => ("interface variable", String::new()),
        Topic::Mode(word) => ("mode", enumerant(Enumeration::EXECUTION_MODE, word)),
        Topic::FunctionControl(0) => ("control mask", "None".into()),
        Topic::FunctionControl(mask) => {
            let bits = Enumeration::FUNCTION_CONTROL.parts(mask).flatten().map(|bit| bit.name());
            ("control mask", bits.collect::<Vec<_>>().join("|"))
        }
        Topic::Decoration(word) => ("decoration", enumerant(Enumeration::DECORATION, word)),
        Topic::Hints => ("hint", String::new()),
        Topic::Weights => ("weighting", String::new()),
        Topic::Selectors(is_default) => {
            ("literals", if is_default { "default" } else { "" }.into())
        }
    };
    (noun, format!("{start} {}", speaker.values(operands)).trim().into())
}

/// The line that states a fact of the header. `function` is where the one that it is about is defined.
fn header_line(
    speaker: &Speaker,
    fact: &Fact,
    function: Option<InstructionIndex>,
) -> Option<InstructionIndex> {
    let (module, ir) = (&speaker.checked.module, speaker.ir);
    let function = function.and_then(|index| module[index].result);
    let states =
        |&index: &InstructionIndex| match (fact.topic, module[index].op, module.arguments(index)) {
            (Topic::Capability(word), Some(Op::Capability), [stated]) => stated.word() == word,
            (Topic::Extension(name), Some(Op::Extension), [stated]) => {
                module.string(stated) == ir[name]
            }
            (Topic::AddressingModel(_) | Topic::MemoryModel(_), Some(Op::MemoryModel), _) => true,
            (Topic::EntryPoint(_, name), Some(Op::EntryPoint), [_, of, stated, ..]) => {
                of.id() == function && module.string(stated) == ir[name]
            }
            (Topic::Interface, Some(Op::EntryPoint), [_, of, ..]) => of.id() == function,
            (Topic::Mode(word), Some(Op::ExecutionMode | Op::ExecutionModeId), [of, mode, ..]) => {
                of.id() == function && mode.word() == word
            }
            _ => false,
        };
    let is_in_header = |&index: &InstructionIndex| {
        !module[index].op.is_some_and(|op| op == Op::Name || op.is_annotation() || op.is_type())
    };
    let is_of_code = matches!(fact.topic, Topic::Decoration(_) | Topic::Hints | Topic::Weights);
    module.instructions.keys().take_while(|it| !is_of_code && is_in_header(it)).find(states)
}
