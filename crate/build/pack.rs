//! Writes the tables as Rust source, one array for each column.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};

use crate::{Table, supplement};

/// The opcodes become table 0, and the enumerations and then the sets follow.
pub fn source(
    opcodes: Table,
    enumerations: Vec<Table>,
    sets: Vec<Table>,
    implied_capabilities: &[(u32, u32)],
) -> String {
    let first_set = 1 + enumerations.len();
    let constants = enumerations.iter().zip(1..).map(|(table, number)| {
        format!("pub const {}: Self = Self(Table({number}));\n", constant_name(&table.name))
    });
    let constants: String = constants.collect();

    let mut columns = Columns::default();
    for table in [opcodes].into_iter().chain(enumerations).chain(sets) {
        columns.add_table(table);
    }
    let Columns { tables, names, values, signature_of, signatures } = columns;
    let (tables, signatures) = (tables.join(",\n"), signatures.join(",\n"));
    format!(
        "static TABLES: &[TableRow] = &[{tables}];
const FIRST_SET: u8 = {first_set};
static NAMES: &[&str] = &{names:?};
static VALUES: &[u32] = &{values:?};
static SIGNATURE_OF: &[u8] = &{signature_of:?};
static SIGNATURES: &[&[Slot]] = &[{signatures}];
static IMPLIED_CAPABILITIES: &[(u16, u16)] = &{implied_capabilities:?};
#[allow(dead_code, reason = \"every enumeration has a constant\")]
impl Enumeration {{\n{constants}}}\n"
    )
}

/// Numbers are kept wide here: the compiler checks that each fits the type of its array.
#[derive(Default)]
struct Columns {
    tables: Vec<String>,
    names: Vec<String>,
    values: Vec<u32>,
    signature_of: Vec<usize>,
    signatures: Vec<String>,
}

impl Columns {
    fn add_table(&mut self, mut table: Table) {
        table.entries.sort_by_key(|entry| entry.value);
        let start = self.values.len();
        for entry in &table.entries {
            self.add_entry(&entry.name, entry.value, &entry.operands);
        }
        let end = self.values.len();
        for (alias, value) in &table.aliases {
            let entry = table.entries.iter().find(|entry| entry.value == *value);
            self.add_entry(alias, *value, entry.map_or(&[], |entry| &entry.operands));
        }
        let Table { name, is_mask, .. } = table;
        let aliases_end = self.values.len();
        self.tables.push(format!(
            "TableRow {{ name: {name:?}, is_mask: {is_mask}, start: {start}, end: {end}, \
             aliases_end: {aliases_end} }}"
        ));
    }

    fn add_entry(&mut self, name: &str, value: u32, operands: &[LogicalOperand]) {
        self.names.push(name.into());
        self.values.push(value);

        let signature = format!("&[{}]", operands.iter().map(slot).collect::<Vec<_>>().join(", "));
        let known = self.signatures.iter().position(|known| *known == signature);
        self.signature_of.push(known.unwrap_or(self.signatures.len()));
        if known.is_none() {
            self.signatures.push(signature);
        }
    }
}

fn slot(operand: &LogicalOperand) -> String {
    let kind = match operand.kind {
        OperandKind::IdResultType => "ResultType",
        OperandKind::IdResult => "Result",
        OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics => "Id",
        OperandKind::LiteralInteger => "Integer",
        OperandKind::LiteralFloat => "Float",
        OperandKind::LiteralString => "String",
        OperandKind::LiteralContextDependentNumber => "Constant",
        OperandKind::LiteralExtInstInteger => "ExtendedOpcode",
        OperandKind::LiteralSpecConstantOpInteger => "Opcode",
        OperandKind::PairLiteralIntegerIdRef => "Case",
        OperandKind::PairIdRefLiteralInteger => "IdAndInteger",
        OperandKind::PairIdRefIdRef => "IdAndId",
        kind => {
            &format!("Enumerant(Enumeration::{})", constant_name(&supplement::enumeration_of(kind)))
        }
    };
    let count = match operand.quantifier {
        OperandQuantifier::One => "One",
        OperandQuantifier::ZeroOrOne => "Optional",
        OperandQuantifier::ZeroOrMore => "Any",
    };
    format!("Slot {{ kind: Kind::{kind}, count: Count::{count} }}")
}

/// `FPRoundingMode` becomes `FP_ROUNDING_MODE`.
fn constant_name(name: &str) -> String {
    let letters = name.as_bytes();
    let mut constant = String::new();
    for (at, letter) in name.char_indices() {
        let before_lowercase = letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if at > 0 && letter.is_ascii_uppercase() && before_lowercase {
            constant.push('_');
        }
        constant.push(letter.to_ascii_uppercase());
    }
    constant
}
