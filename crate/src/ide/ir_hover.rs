//! What the value under the pointer is, in the IR.

use super::{Analysis, Hover};
use crate::ir::{Identity, Source, Subject};
use crate::print::spell_value;
use crate::spirv::shorten;
use crate::trace::Naming;

impl Analysis {
    /// A value's name and full type, and the instruction of the assembly that it stands for. In the
    /// compact view, the innermost expression there counts.
    pub fn ir_hover(&self, line: u32, column: u32) -> Option<Hover> {
        let correspondence = self.correspondence()?;
        let (built, shown) = (correspondence.built, correspondence.shown);
        let (ir, printed) = (&built.ir, &shown.printed);
        let offset = shown.lines.offset(&printed.text, line, column);
        let (value, span) = printed.value_at(ir, offset)?;
        let naming = Naming::new(&self.checked, built, self.options.names);
        let name = match printed.value_name(value) {
            Some(name) => name.into(),
            None => spell_value(ir, &naming, value),
        };
        let ty = crate::print::spell_type(ir, &naming, ir.type_of(value));

        let original = ir.original(value);
        let mut facts = Vec::new();
        match ir.origins.values[original] {
            Some(Identity::Is(Subject::Id(id))) if ir.source(value) != Source::Constant => {
                let (definition, about) = self.editor().about_id(id);
                facts.push(if original == value {
                    definition
                } else {
                    format!("carries {definition}")
                });
                facts.extend(about);
            }
            Some(Identity::Holds(variable)) => {
                facts.push(format!("what {} holds here", correspondence.name(variable)));
            }
            _ => {}
        }
        let code = format!("{}: {ty}", shorten(&name));
        Some(Hover { range: shown.lines.range(span), code, facts })
    }
}
