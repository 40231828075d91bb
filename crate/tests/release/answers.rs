//! Asks a module every question that the release had, and writes the answers down.
//!
//! Handles are numbered as they are met, since their own numbers were never promised.

use std::fmt::Write;

use spirv_throughline::ir::{
    Access, AddressSpace, ArrayCount, Attribute, BlockId, BlockRole, Constant, ControlId,
    ControlKind, FunctionId, InstructionId, Kind, Member, Module, OperandId, Operation, Owner,
    Source, Struct, Symbol, Target, Terminator, Type, TypeId, ValueId,
};

pub fn of(module: &Module) -> String {
    assert_eq!(module.verify(), []);
    let mut asker = Asker {
        module,
        text: String::new(),
        values: Vec::new(),
        types: Vec::new(),
        blocks: Vec::new(),
        controls: Vec::new(),
    };
    asker.block(BlockId::ROOT, Owner::Module, 0);
    module.functions().for_each(|function| asker.function(function));
    let mut next = 0;
    while let Some(&ty) = asker.types.get(next) {
        let (structure, count) = (asker.structure(ty), module.element_count(ty));
        let first = module.element_type(ty, Some(0)).map(|element| asker.ty(element));
        let elements = first.map_or(String::new(), |first| format!("; {count:?} from {first}"));
        asker.line(0, format!("type {} = {structure}{elements}", module.type_name(ty)));
        next += 1;
    }
    format!("{}\n{module}", asker.text)
}

struct Asker<'a> {
    module: &'a Module,
    text: String,
    values: Vec<ValueId>,
    types: Vec<TypeId>,
    blocks: Vec<BlockId>,
    controls: Vec<ControlId>,
}

fn number<T: PartialEq>(met: &mut Vec<T>, handle: T) -> usize {
    met.iter().position(|known| *known == handle).unwrap_or_else(|| {
        met.push(handle);
        met.len() - 1
    })
}

impl Asker<'_> {
    fn line(&mut self, depth: usize, line: String) {
        writeln!(self.text, "{}{}", "  ".repeat(depth), line.trim_end()).unwrap();
    }

    fn list<T: Copy>(&mut self, items: &[T], show: impl Fn(&mut Self, T) -> String) -> String {
        items.iter().map(|&item| show(self, item)).collect::<Vec<_>>().join(", ")
    }

    fn symbol(&self, symbol: Symbol) -> String {
        format!("{:?}", &self.module[symbol])
    }

    fn function(&mut self, function: FunctionId) {
        let module = self.module;
        let (value, parameters) =
            (module.function_value(function), module.function_parameters(function));
        assert_eq!(module.source(value), Source::Function(function));
        for (&parameter, at) in parameters.iter().zip(0..) {
            assert_eq!(module.source(parameter), Source::FunctionParameter(function, at));
        }
        let (name, parameters) = (self.value(value), self.list(parameters, Self::definition));
        let result = self.ty(module.return_type(function));
        self.line(0, format!("function {name} {:?} ({parameters}) {result}", module.name(value)));
        if let Some(body) = module.body(function) {
            self.block(body, Owner::Function(function), 1);
        }
    }

    fn block(&mut self, block: BlockId, owner: Owner, depth: usize) {
        let module = self.module;
        assert_eq!(module.owner(block), owner);
        let (target, role) = (Target::Block(block), module.role(block));
        for (&parameter, at) in module.receivers(target).iter().zip(0..) {
            assert_eq!(module.source(parameter), Source::BlockParameter(block, at));
        }
        let (name, edges) = (self.target(target), module.incoming(target).len());
        let parameters = self.list(module.receivers(target), Self::definition);
        let mut line = format!("{name} {role:?} ({parameters}) with {edges} edges");
        if role == BlockRole::Case {
            let (selectors, is_default) = module.selectors(block);
            write!(line, " for [{}] {is_default}", self.list(selectors, Self::value)).unwrap();
        }
        self.line(depth, line);
        for instruction in module.instructions(block) {
            assert_eq!(module.block_of(instruction), Some(block));
            self.instruction(instruction, depth + 1);
        }
    }

    fn instruction(&mut self, instruction: InstructionId, depth: usize) {
        let module = self.module;
        for (&result, at) in module.results(instruction).iter().zip(0..) {
            assert_eq!(module.source(result), Source::Result(instruction, at));
        }
        for (at, &operand) in module.operands(instruction).iter().enumerate() {
            let place = (module.user(operand), module.position(operand), module.edge_of(operand));
            assert_eq!(place, (instruction, at, None));
        }
        let results = self.list(module.results(instruction), Self::definition);
        let mut line = if results.is_empty() { results } else { results + " = " };
        line += &self.kind(module.kind(instruction));
        write!(line, " ({})", self.list(module.operands(instruction), Self::operand)).unwrap();
        for &edge in module.edges(instruction) {
            let (target, arguments) = (module.target(edge), module.arguments(edge));
            assert_eq!(module.origin(edge), instruction);
            assert!(module.incoming(target).contains(&edge));
            for (at, &argument) in arguments.iter().enumerate() {
                assert_eq!((module.edge_of(argument), module.position(argument)), (Some(edge), at));
            }
            let (target, arguments) = (self.target(target), self.list(arguments, Self::operand));
            write!(line, " -> {target} ({arguments})").unwrap();
        }
        line += &self.attributes(module.attributes(instruction));
        self.line(depth, line);
        if let Kind::Control(control) = module.kind(instruction) {
            assert_eq!(module.control_instruction(control), instruction);
            assert_eq!(module.receivers(Target::After(control)), module.results(instruction));
            self.control(control, depth + 1);
        }
    }

    fn control(&mut self, control: ControlId, depth: usize) {
        let module = self.module;
        assert_eq!(module.exits(control), module.incoming(Target::After(control)));
        let looped = module.as_loop(control);
        assert_eq!(looped.is_some(), module.control_kind(control) == ControlKind::Loop);
        if let Some(looped) = looped {
            let with_role = |role| module.block_with_role(looped.control, role);
            assert_eq!(with_role(BlockRole::Body), Some(looped.body));
            assert_eq!(with_role(BlockRole::Continuing), Some(looped.continuing));
        }
        for &block in module.blocks(control) {
            self.block(block, Owner::Control(control), depth);
        }
    }

    fn kind(&mut self, kind: Kind) -> String {
        match kind {
            Kind::Operation(Operation::Builtin { name, template }) => {
                format!(
                    "Builtin {} <{}>",
                    self.symbol(name),
                    self.list(template.as_slice(), Self::ty)
                )
            }
            Kind::Operation(operation) => format!("{operation:?}"),
            Kind::Control(control) => {
                let (kind, exits) = (self.module.control_kind(control), self.module.exits(control));
                format!(
                    "{kind:?} c{} with {} exits",
                    number(&mut self.controls, control),
                    exits.len()
                )
            }
            Kind::Terminator(Terminator::Other(name)) => format!("Other {}", self.symbol(name)),
            Kind::Terminator(terminator) => format!("{terminator:?}"),
        }
    }

    fn target(&mut self, target: Target) -> String {
        match target {
            Target::After(control) => format!("after c{}", number(&mut self.controls, control)),
            Target::Block(block) => format!("b{}", number(&mut self.blocks, block)),
        }
    }

    fn attributes(&mut self, attributes: &[Attribute]) -> String {
        let shown = attributes.iter().map(|Attribute { name, arguments }| {
            format!(" @{}({})", self.symbol(*name), self.list(arguments, Self::value))
        });
        shown.collect()
    }

    fn definition(&mut self, value: ValueId) -> String {
        let module = self.module;
        let name = module.name(value).map_or(String::new(), |name| format!(" {name:?}"));
        format!("{}{name}: {}", self.value(value), self.ty(module.type_of(value)))
    }

    fn operand(&mut self, operand: OperandId) -> String {
        let value = self.module.value(operand);
        assert!(self.module.uses(value).any(|used| used == operand));
        self.value(value)
    }

    fn value(&mut self, value: ValueId) -> String {
        let module = self.module;
        assert_eq!(module.constant(value).is_some(), module.source(value) == Source::Constant);
        let constant = match module.constant(value) {
            None => return format!("v{}", number(&mut self.values, value)),
            Some(Constant::Composite(parts)) => {
                format!("Composite({})", self.list(parts, Self::value))
            }
            Some(&Constant::Immediate(text)) => format!("Immediate({})", self.symbol(text)),
            Some(&Constant::Unknown(text)) => format!("Unknown({})", self.symbol(text)),
            Some(&Constant::Type(ty)) => format!("Type({})", self.ty(ty)),
            Some(constant) => format!("{constant:?}"),
        };
        format!("{constant}: {}", self.ty(module.type_of(value)))
    }

    /// Its name. Its structure is written at the end.
    fn ty(&mut self, ty: TypeId) -> String {
        if !self
            .types
            .iter()
            .any(|&known| self.module.type_name(known) == self.module.type_name(ty))
        {
            self.types.push(ty);
        }
        self.module.type_name(ty)
    }

    fn structure(&mut self, ty: TypeId) -> String {
        match &self.module[ty] {
            &Type::Vector { element, count } => format!("Vector of {count} {}", self.ty(element)),
            &Type::Matrix { column, count } => format!("Matrix of {count} {}", self.ty(column)),
            &Type::Array { element, count, stride } => {
                let count = match count {
                    ArrayCount::Fixed(count) => count.to_string(),
                    ArrayCount::Value(count) => self.value(count),
                    ArrayCount::Runtime => "any number of".into(),
                };
                format!("Array of {count} {} by {stride:?}", self.ty(element))
            }
            &Type::Struct(id) => {
                let Struct { name, members, attributes, .. } = &self.module[id];
                let name = self.list(name.as_slice(), |this, name| this.symbol(name));
                let members = self.list(&members.iter().collect::<Vec<_>>(), Self::member);
                format!("Struct {name} {{ {members} }}{}", self.attributes(attributes))
            }
            &Type::Pointer { space, pointee, access } => {
                let space = match space {
                    AddressSpace::Other(name) => self.symbol(name),
                    known => format!("{known:?}"),
                };
                let verb = if access == Access::Read { "reads" } else { "reads and writes" };
                format!(
                    "Pointer that {verb} {} in {space}",
                    self.list(pointee.as_slice(), Self::ty)
                )
            }
            Type::Function { parameters, result } => {
                format!("Function ({}) {}", self.list(parameters, Self::ty), self.ty(*result))
            }
            Type::Opaque { name, parameters } => {
                format!("Opaque {} ({})", self.symbol(*name), self.list(parameters, Self::value))
            }
            &Type::Unknown(name) => format!("Unknown {}", self.symbol(name)),
            scalar => format!("{scalar:?}"),
        }
    }

    fn member(&mut self, Member { name, ty, attributes, .. }: &Member) -> String {
        let name = self.list(name.as_slice(), |this, name| this.symbol(name));
        format!("{name}: {}{}", self.ty(*ty), self.attributes(attributes))
    }
}
