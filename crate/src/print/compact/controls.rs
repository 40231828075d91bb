//! Prints a function's body: its controls, their arms and their braces, on a stack of its own.

use super::Compact;
use super::forms::Precedence;
use super::layout::Layout;
use crate::ir::{
    BlockId, BlockRole, ControlId, ControlKind, EdgeId, InstructionId, Kind, Target, Terminator,
};
use crate::print::{Line, TooLong};

enum Task {
    /// With the block in whose braces it stands.
    Statement(InstructionId, BlockId),
    Variables(Vec<InstructionId>),
    /// Closes a block, and opens the next one of its control on the same line.
    Next(ControlId, Layout, Layout),
    Case(InstructionId, BlockId),
    Close(Line, Option<Layout>),
    /// Gives a block that has no text the last closing brace.
    Unprinted(Layout),
    LeaveLoop,
}

type Tasks = Vec<Task>;

impl Compact<'_, '_> {
    /// Prints a block whose opening brace ends the line in hand, and then its closing brace.
    pub(super) fn body(&mut self, block: BlockId, end: Line) -> Result<(), TooLong> {
        let mut tasks = Tasks::new();
        self.open(self.layout(block), &mut tasks, |layout| Task::Close(end, Some(layout)));
        self.end_opening(None)?;
        while let Some(task) = tasks.pop() {
            match task {
                Task::Statement(statement, holder) => {
                    self.statement(statement, holder, &mut tasks)?
                }
                Task::Variables(variables) => self.variable_lines(&variables)?,
                Task::Next(control, done, next) => self.next(control, done, next, &mut tasks)?,
                Task::Case(switch, case) => self.case(switch, case, &mut tasks)?,
                Task::Close(line, done) => {
                    self.printer.depth -= 1;
                    self.printer.start_line(line);
                    self.close(done.as_ref());
                    self.end_line()?;
                }
                Task::Unprinted(layout) => self.unprinted(&layout),
                Task::LeaveLoop => _ = self.loops.pop(),
            }
        }
        Ok(())
    }

    fn statement(
        &mut self,
        statement: InstructionId,
        holder: BlockId,
        tasks: &mut Tasks,
    ) -> Result<(), TooLong> {
        self.printer.source_line(statement)?;
        let Kind::Control(control) = self.ir.kind(statement) else {
            self.fitted_line(statement, |this| this.simple(statement, holder))?;
            return self.end_line();
        };
        match self.ir.control_kind(control) {
            ControlKind::If => self.choice(control, tasks),
            ControlKind::Switch => self.switch(control, tasks),
            ControlKind::Loop | ControlKind::Scope => self.looped(control, tasks),
        }
    }

    /// An operation or a terminator.
    fn simple(&mut self, statement: InstructionId, holder: BlockId) {
        match self.ir.kind(statement) {
            Kind::Terminator(terminator) => self.terminator(statement, terminator, holder),
            _ => self.operation(statement),
        }
    }

    /// A control's results, its keyword, what `print` prints, and its attributes.
    fn head(&mut self, control: ControlId, print: impl FnOnce(&mut Self)) {
        let instruction = self.ir.control_instruction(control);
        self.printer.out.instructions[instruction] = self.spanned(|this| {
            this.results(instruction);
            let keyword = this.ir.control_kind(control).spelling();
            this.printer.out.controls[control] = this.spanned(|this| this.text(keyword));
            print(this);
            this.attributes(instruction, " ");
        });
    }

    fn head_line(&mut self, control: ControlId, print: impl Fn(&mut Self)) -> Result<(), TooLong> {
        let instruction = self.ir.control_instruction(control);
        self.fitted_line(instruction, |this| this.head(control, &print))
    }

    /// The condition of an `if`, which is negated if its false arm is the first to be printed.
    fn test(&mut self, control: ControlId, first: BlockId) {
        if let Some(&condition) = self.ir.operands(self.ir.control_instruction(control)).first() {
            self.text(" ");
            self.condition(condition, self.ir.role(first) == BlockRole::False);
        }
    }

    /// The arms of an `if` as they are printed, and then the one that has no braces, if there is one.
    fn arm_layouts(&self, control: ControlId) -> Option<(Layout, Layout, bool)> {
        if let Some(guard) = self.guard(self.ir.control_instruction(control)) {
            let rest = Layout { block: guard.goes_on, statements: vec![], implied: [][..].into() };
            return Some((self.layout(guard.leaves), rest, false));
        }
        let [on_true, on_false] = self.arms(control)?.map(|arm| self.layout(arm));
        Some(match (on_true.statements.is_empty(), on_false.statements.is_empty()) {
            (_, true) => (on_true, on_false, false),
            (true, false) => (on_false, on_true, false),
            (false, false) => (on_true, on_false, true),
        })
    }

    fn choice(&mut self, control: ControlId, tasks: &mut Tasks) -> Result<(), TooLong> {
        let (ir, instruction) = (self.ir, self.ir.control_instruction(control));
        let Some((first, second, has_else)) = self.arm_layouts(control) else { return Ok(()) };
        let is_short = self.is_short(&first, instruction) && self.is_short(&second, instruction);
        let is_one_line = is_short
            && self.try_line(Line::Instruction(instruction), |this| {
                this.head(control, |this| this.test(control, first.block));
                this.inline(&first);
                if has_else {
                    this.text(" else");
                    this.inline(&second);
                } else {
                    this.unprinted(&second);
                }
                if !ir.results(instruction).is_empty() {
                    this.comment(control);
                }
            });
        if is_one_line {
            return self.end_line();
        }
        self.head_line(control, |this| this.test(control, first.block))?;
        self.open_arms(control, (first, second, has_else), tasks)
    }

    fn open_arms(
        &mut self,
        control: ControlId,
        (first, second, has_else): (Layout, Layout, bool),
        tasks: &mut Tasks,
    ) -> Result<(), TooLong> {
        if has_else {
            self.open(first, tasks, |first| Task::Next(control, first, second));
        } else {
            tasks.push(Task::Unprinted(second));
            self.open(first, tasks, |first| Task::Close(Line::ControlEnd(control), Some(first)));
        }
        self.end_opening(Some(control))
    }

    /// A `loop` or a `scope`. An initializer that only passes values on is `(%i = 0)`.
    fn looped(&mut self, control: ControlId, tasks: &mut Tasks) -> Result<(), TooLong> {
        let ir = self.ir;
        let mut blocks = ir.blocks(control);
        let entry = blocks.first().and_then(|&first| ir.instructions(first).next()).filter(|&it| {
            ir.kind(it) == Kind::Terminator(Terminator::NextIteration) && blocks.len() > 1
        });
        blocks = &blocks[usize::from(entry.is_some())..];
        let Some(&first) = blocks.first() else { return Ok(()) };
        self.head_line(control, |this| match entry {
            Some(entry) => {
                let span = this.spanned(|this| this.parameters(first, ir.edges(entry).first()));
                let span = if span.is_empty() { this.printer.out.controls[control] } else { span };
                this.printer.out.instructions[entry] = span;
                this.printer.out.blocks[ir.blocks(control)[0]] = span;
            }
            None if ir.role(first) == BlockRole::Initializer => this.text(" initializer"),
            None => this.parameters(first, None),
        })?;
        if ir.control_kind(control) == ControlKind::Loop {
            self.loops.push(control);
            tasks.push(Task::LeaveLoop);
        }
        self.open_in_turn(control, self.layout(first), tasks);
        self.end_opening(Some(control))
    }

    /// Opens a block of a loop or a scope, and sees to what comes after it.
    fn open_in_turn(&mut self, control: ControlId, layout: Layout, tasks: &mut Tasks) {
        let next = self.ir.blocks[layout.block].sibling.expand().map(|next| self.layout(next));
        let is_empty = |next: &Layout| {
            self.ir.role(next.block) == BlockRole::Continuing
                && next.statements.is_empty()
                && self.ir.receivers(Target::Block(next.block)).is_empty()
        };
        match next {
            Some(next) if !is_empty(&next) => {
                self.open(layout, tasks, |done| Task::Next(control, done, next))
            }
            _ => {
                tasks.extend(next.map(Task::Unprinted));
                self.open(layout, tasks, |done| Task::Close(Line::ControlEnd(control), Some(done)));
            }
        }
    }

    /// `} else {`, `} else if … {` or `} continuing (%a) {`
    fn next(
        &mut self,
        control: ControlId,
        done: Layout,
        next: Layout,
        tasks: &mut Tasks,
    ) -> Result<(), TooLong> {
        let (ir, role) = (self.ir, self.ir.role(next.block));
        self.printer.depth -= 1;
        if let (BlockRole::False, &[only]) = (role, &next.statements[..])
            && let Kind::Control(inner) = ir.kind(only)
            && ir.results(only).is_empty()
            && self.printer.style.source_line(only).is_none()
            && let Some(arms) = self.arm_layouts(inner)
            && self.try_line(Line::Instruction(only), |this| {
                this.close(Some(&done));
                this.text(" else ");
                this.head(inner, |this| this.test(inner, arms.0.block));
            })
        {
            tasks.push(Task::Unprinted(next));
            return self.open_arms(inner, arms, tasks);
        }
        self.wrapped_line(Line::Block(next.block), |this| {
            this.close(Some(&done));
            this.text(" ");
            this.text(if role == BlockRole::False { "else" } else { role.spelling() });
            this.parameters(next.block, None);
        });
        self.open_in_turn(control, next, tasks);
        self.end_opening(None)
    }

    /// The one case of a switch that only wraps code shares its line and its braces.
    fn switch(&mut self, control: ControlId, tasks: &mut Tasks) -> Result<(), TooLong> {
        let (ir, switch) = (self.ir, self.ir.control_instruction(control));
        let cases = ir.blocks(control);
        self.head_line(control, |this| {
            for &selector in ir.operands(switch).iter().take(1) {
                this.text(" ");
                this.operand(selector, Precedence::Logic);
            }
            if let &[only] = cases {
                this.text(" ");
                this.case_head(switch, only);
            }
        })?;
        if let &[only] = cases {
            self.open_in_turn(control, self.layout(only), tasks);
        } else {
            self.text(" {");
            tasks.push(Task::Close(Line::ControlEnd(control), None));
            tasks.extend(cases.iter().rev().map(|&case| Task::Case(switch, case)));
        }
        self.end_opening(Some(control))
    }

    fn case(
        &mut self,
        switch: InstructionId,
        case: BlockId,
        tasks: &mut Tasks,
    ) -> Result<(), TooLong> {
        let layout = self.layout(case);
        let is_one_line = self.is_short(&layout, switch)
            && self.try_line(Line::Block(case), |this| {
                this.case_head(switch, case);
                this.inline(&layout);
            });
        if is_one_line {
            return self.end_line();
        }
        self.wrapped_line(Line::Block(case), |this| this.case_head(switch, case));
        self.open(layout, tasks, |done| Task::Close(Line::BlockEnd(case), Some(done)));
        self.end_opening(None)
    }

    /// `case 1, 2, default (%a = 0)`
    fn case_head(&mut self, switch: InstructionId, case: BlockId) {
        let ir = self.ir;
        let (selectors, is_default) = ir.selectors(case);
        if !selectors.is_empty() {
            self.text("case ");
            self.list(selectors, |this, &selector| _ = this.printer.value(selector));
            self.text(if is_default { ", " } else { "" });
        }
        self.text(if is_default { "default" } else { "" });
        let entry = ir.incoming(Target::Block(case)).iter().find(|&&it| ir.origin(it) == switch);
        self.parameters(case, entry);
    }

    /// A block's parameters, each with the value that `entry` gives it.
    fn parameters(&mut self, block: BlockId, entry: Option<&EdgeId>) {
        let parameters = self.ir.receivers(Target::Block(block));
        let mut arguments = entry.map_or(&[][..], |&edge| self.ir.arguments(edge)).iter();
        if !parameters.is_empty() {
            self.text(" (");
            self.list(parameters, |this, &parameter| {
                this.definition(parameter);
                if let Some(&argument) = arguments.next() {
                    this.text(" = ");
                    this.operand(argument, Precedence::With);
                }
            });
            self.text(")");
        }
    }

    /// Whether an arm may stand on the line of its control.
    fn is_short(&self, layout: &Layout, control: InstructionId) -> bool {
        let (ir, style) = (self.ir, self.printer.style);
        match layout.statements[..] {
            [] => true,
            [only] => {
                !matches!(ir.kind(only), Kind::Control(_))
                    && style
                        .source_line(only)
                        .is_none_or(|it| style.source_line(control) == Some(it))
            }
            _ => false,
        }
    }

    /// ` { exit loop_1 }`
    fn inline(&mut self, layout: &Layout) {
        self.opening_brace(layout.block);
        for &statement in &layout.statements {
            self.text(" ");
            self.simple(statement, layout.block);
            self.text(" ");
        }
        self.close(Some(layout));
    }

    fn opening_brace(&mut self, block: BlockId) {
        self.text(" ");
        self.printer.out.blocks[block] = self.spanned(|this| this.text("{"));
    }

    /// Prints a block's opening brace, and leaves its statements and then `after` to be done.
    fn open(&mut self, mut layout: Layout, tasks: &mut Tasks, after: impl FnOnce(Layout) -> Task) {
        let (block, statements) = (layout.block, std::mem::take(&mut layout.statements));
        self.opening_brace(block);
        tasks.push(after(layout));
        let runs = statements.chunk_by(|&one, &other| self.are_declared_alike(one, other));
        tasks.extend(runs.rev().map(|run| match *run {
            [only] => Task::Statement(only, block),
            _ => Task::Variables(run.into()),
        }));
    }

    /// Ends a line that has opened a brace, with the name of the control that starts there.
    fn end_opening(&mut self, control: Option<ControlId>) -> Result<(), TooLong> {
        control.into_iter().for_each(|control| self.comment(control));
        self.printer.depth += 1;
        self.end_line()
    }

    fn comment(&mut self, control: ControlId) {
        self.text("  # ");
        self.printer.out.controls[control] = self.printer.control_name(control);
    }

    fn close(&mut self, done: Option<&Layout>) {
        self.brace = self.spanned(|this| this.text("}"));
        for &terminator in done.into_iter().flat_map(|layout| &layout.implied) {
            self.printer.out.instructions[terminator] = self.brace;
        }
    }

    fn unprinted(&mut self, layout: &Layout) {
        self.printer.out.blocks[layout.block] = self.brace;
        for &terminator in &layout.implied {
            self.printer.out.instructions[terminator] = self.brace;
        }
    }
}
