//! Random compute shaders whose lanes part: at branches, in loops, in calls and by early returns.
//!
//! Each reads some of its buffer and its lane's numbers, and each lane writes its own row of another
//! buffer. Every loop counts its iterations, so a run ends.

use fastrand::Rng;

const HEADER: &str = r#"OpCapability GroupNonUniformArithmetic
OpCapability GroupNonUniformQuad
OpEntryPoint GLCompute %f0 "main" %lane_in %group_in %in %out %g0 %g1
OpExecutionMode %f0 LocalSize 16 1 1
OpDecorate %lane_in BuiltIn LocalInvocationIndex
OpDecorate %group_in BuiltIn SubgroupId
OpDecorate %numbers ArrayStride 4
OpDecorate %rows ArrayStride 32
OpDecorate %In Block
OpDecorate %Out Block
OpMemberDecorate %In 0 Offset 0
OpMemberDecorate %Out 0 Offset 0
OpDecorate %in DescriptorSet 0
OpDecorate %in Binding 0
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 1
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%vec = OpTypeVector %uint 3
%k0 = OpConstant %uint 0
%k1 = OpConstant %uint 1
%k2 = OpConstant %uint 2
%k3 = OpConstant %uint 3
%k4 = OpConstant %uint 4
%k5 = OpConstant %uint 5
%k6 = OpConstant %uint 6
%k7 = OpConstant %uint 7
%k8 = OpConstant %uint 8
%k16 = OpConstant %uint 16
%zero = OpConstantNull %vec
%numbers = OpTypeArray %uint %k8
%rows = OpTypeArray %numbers %k16
%In = OpTypeStruct %numbers
%Out = OpTypeStruct %rows
%to_In = OpTypePointer StorageBuffer %In
%to_Out = OpTypePointer StorageBuffer %Out
%StorageBuffer = OpTypePointer StorageBuffer %uint
%Input = OpTypePointer Input %uint
%Private = OpTypePointer Private %uint
%Function = OpTypePointer Function %uint
%Private_vec = OpTypePointer Private %vec
%Function_vec = OpTypePointer Function %vec
%main = OpTypeFunction %void
%helper = OpTypeFunction %uint %uint %Function_vec
%lane_in = OpVariable %Input Input
%group_in = OpVariable %Input Input
%in = OpVariable %to_In StorageBuffer
%out = OpVariable %to_Out StorageBuffer
%g0 = OpVariable %Private_vec Private %zero
%g1 = OpVariable %Private_vec Private %zero
"#;

const FUNCTIONS: usize = 3;

/// With `is_structured` off, the entry point's branches go anywhere.
pub(super) fn shader(seed: u64, is_structured: bool) -> String {
    let capability = if is_structured { "Shader" } else { "Kernel" };
    let text = format!("OpCapability {capability}\n{HEADER}");
    let mut maker = Maker {
        rng: Rng::with_seed(seed),
        text,
        count: 0,
        function: 0,
        left: 0,
        counters: Vec::new(),
    };
    (0..FUNCTIONS).for_each(|function| maker.function(function, is_structured));
    maker.text
}

struct Maker {
    rng: Rng,
    text: String,
    count: u32,
    function: usize,
    /// How many more statements the function may have.
    left: u32,
    /// The phis that count the loops around the statement at hand.
    counters: Vec<String>,
}

/// Where `break` and `continue` go.
#[derive(Clone, Copy, Default)]
struct Jumps<'a> {
    leave: Option<&'a str>,
    repeat: Option<&'a str>,
}

impl Maker {
    fn id(&mut self) -> String {
        self.count += 1;
        format!("%n{}", self.count)
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn make(&mut self, instruction: String) -> String {
        let id = self.id();
        self.line(format!("{id} = {instruction}"));
        id
    }

    fn constant(&mut self, bound: u32) -> String {
        format!("%k{}", self.rng.u32(..bound))
    }

    fn function(&mut self, function: usize, is_structured: bool) {
        (self.function, self.left) = (function, if function == 0 { 22 } else { 6 });
        self.line(match function {
            0 => "%f0 = OpFunction %void None %main".into(),
            _ => format!("%f{function} = OpFunction %uint None %helper\n%x{function} = OpFunctionParameter %uint\n%p{function} = OpFunctionParameter %Function_vec"),
        });
        self.make("OpLabel".into());
        for name in ["a", "b"] {
            self.line(format!("%{name}{function} = OpVariable %Function_vec Function %zero"));
        }
        if function == 0 && !is_structured {
            self.any_graph();
        } else {
            while self.left > 0 {
                self.statement(Jumps::default());
            }
        }
        self.leave();
        self.line("OpFunctionEnd");
    }

    fn any_graph(&mut self) {
        self.line("%fuel = OpVariable %Function Function %k0\nOpBranch %block0");
        let blocks = self.rng.u32(3..9);
        for block in 0..blocks {
            self.line(format!("%block{block} = OpLabel"));
            self.assign();
            self.assign();
            let (target, mut condition) = (self.rng.u32(..=blocks), self.condition());
            if target <= block {
                let burnt = self.make("OpLoad %uint %fuel".into());
                let more = self.make(format!("OpIAdd %uint {burnt} %k1"));
                self.line(format!("OpStore %fuel {more}"));
                let has_fuel = self.make(format!("OpULessThan %bool {burnt} %k6"));
                condition = self.make(format!("OpLogicalAnd %bool {condition} {has_fuel}"));
            }
            self.line(format!(
                "OpBranchConditional {condition} %block{target} %block{}",
                block + 1
            ));
        }
        self.line(format!("%block{blocks} = OpLabel"));
    }

    fn leave(&mut self) {
        if self.function > 0 {
            let value = self.value(1);
            return self.line(format!("OpReturnValue {value}"));
        }
        (0..3).for_each(|_| self.output());
        self.line("OpReturn");
    }

    /// A vector in memory, and its storage class.
    fn variable(&mut self) -> (String, &'static str) {
        match self.rng.u32(..5) {
            which @ (0 | 1) => (format!("%g{which}"), "Private"),
            2 if self.function > 0 => (format!("%p{}", self.function), "Function"),
            which => {
                (format!("%{}{}", if which == 3 { "a" } else { "b" }, self.function), "Function")
            }
        }
    }

    fn element(&mut self) -> String {
        let (variable, class) = self.variable();
        let index = if self.rng.u32(..8) == 0 { self.below("%k3") } else { self.constant(3) };
        self.make(format!("OpAccessChain %{class} {variable} {index}"))
    }

    fn below(&mut self, bound: &str) -> String {
        let value = self.value(1);
        self.make(format!("OpUMod %uint {value} {bound}"))
    }

    fn value(&mut self, depth: u32) -> String {
        let instruction = match self.rng.u32(..if depth == 0 { 17 } else { 26 }) {
            0 => "OpLoad %uint %lane_in".into(),
            1 if self.rng.bool() => "OpLoad %uint %group_in".into(),
            1 | 2 => return self.constant(8),
            3 | 4 if self.function > 0 => return format!("%x{}", self.function),
            5 | 6 if !self.counters.is_empty() => {
                return self.rng.choice(&self.counters).unwrap().clone();
            }
            3..=9 => {
                let index = self.constant(8);
                format!(
                    "OpLoad %uint {}",
                    self.make(format!("OpAccessChain %StorageBuffer %in %k0 {index}"))
                )
            }
            10..=16 => format!("OpLoad %uint {}", self.element()),
            17 => format!("OpGroupNonUniformIAdd %uint %k3 Reduce {}", self.value(0)),
            18 | 19 if self.function + 1 < FUNCTIONS => {
                let (callee, argument) =
                    (self.rng.usize(self.function + 1..FUNCTIONS), self.value(0));
                let name = if self.rng.bool() { "a" } else { "b" };
                format!("OpFunctionCall %uint %f{callee} {argument} %{name}{}", self.function)
            }
            20 => format!("OpCompositeExtract %uint {} {}", self.vector(), self.rng.u32(..3)),
            _ => format!("OpIAdd %uint {} {}", self.value(depth - 1), self.value(depth - 1)),
        };
        self.make(instruction)
    }

    fn vector(&mut self) -> String {
        let [one, other] = [(); 2].map(|()| {
            let (variable, _) = self.variable();
            self.make(format!("OpLoad %vec {variable}"))
        });
        let [x, y, z] = [(); 3].map(|()| self.rng.u32(..6));
        let instruction = match self.rng.u32(..4) {
            0 => format!("OpVectorShuffle %vec {one} {other} {x} {y} {z}"),
            1 => format!("OpCompositeInsert %vec {} {one} {}", self.value(0), x % 3),
            2 => format!("OpCompositeConstruct %vec {} {} %k1", self.value(0), self.value(0)),
            _ => format!("OpIAdd %vec {one} {other}"),
        };
        self.make(instruction)
    }

    fn condition(&mut self) -> String {
        let (value, limit) = (self.below("%k3"), self.rng.u32(1..3));
        self.make(format!("OpULessThan %bool {value} %k{limit}"))
    }

    fn output(&mut self) {
        let (value, lane, column) =
            (self.value(0), self.make("OpLoad %uint %lane_in".into()), self.constant(8));
        let pointer = self.make(format!("OpAccessChain %StorageBuffer %out %k0 {lane} {column}"));
        self.line(format!("OpStore {pointer} {value}"));
    }

    fn assign(&mut self) {
        let (pointer, value) = match self.rng.u32(..8) {
            0 => return self.output(),
            1 => (self.variable().0, self.vector()),
            _ => (self.element(), self.value(2)),
        };
        self.line(format!("OpStore {pointer} {value}"));
    }

    /// Some statements, and then a branch to `end` or a jump.
    fn block(&mut self, label: &str, end: &str, jumps: Jumps) {
        self.line(format!("{label} = OpLabel"));
        for _ in 0..self.rng.u32(..4).min(self.left) {
            self.statement(jumps);
        }
        let target = match self.rng.u32(..12) {
            0 => return self.leave(),
            1 | 2 => jumps.leave,
            3 | 4 => jumps.repeat,
            _ => None,
        };
        self.line(format!("OpBranch {}", target.unwrap_or(end)));
    }

    fn statement(&mut self, jumps: Jumps) {
        self.left = self.left.saturating_sub(1);
        let [first, second, third, merge] = [(); 4].map(|()| self.id());
        match self.rng.u32(..10) {
            0..=2 => {
                let condition = self.condition();
                self.line(format!("OpSelectionMerge {merge} None\nOpBranchConditional {condition} {first} {second}"));
                self.block(&first, &merge, jumps);
                self.block(&second, &merge, jumps);
            }
            3 => {
                let (selector, jumps) = (self.below("%k4"), Jumps { leave: Some(&merge), ..jumps });
                self.line(format!("OpSelectionMerge {merge} None\nOpSwitch {selector} {merge} 0 {first} 1 {second} 2 {third}"));
                let falls_to = if self.rng.bool() { &second } else { &merge };
                self.block(&first, falls_to, jumps);
                self.block(&second, &merge, jumps);
                self.block(&third, &merge, jumps);
            }
            4 | 5 if self.counters.len() < 2 => {
                let [before, counter, next] = [(); 3].map(|()| self.id());
                self.line(format!(
                    "OpBranch {before}\n{before} = OpLabel\nOpBranch {first}\n{first} = OpLabel"
                ));
                self.line(format!("{counter} = OpPhi %uint %k0 {before} {next} {third}"));
                self.line(format!("OpLoopMerge {merge} {third} None\nOpBranch {second}"));
                self.counters.push(counter.clone());
                self.block(&second, &third, Jumps { leave: Some(&merge), repeat: Some(&third) });
                self.counters.pop();
                self.line(format!("{third} = OpLabel\n{next} = OpIAdd %uint {counter} %k1"));
                let limit = self.below("%k4");
                let goes_on = self.make(format!("OpULessThan %bool {counter} {limit}"));
                self.line(format!(
                    "OpBranchConditional {goes_on} {first} {merge}\n{merge} = OpLabel"
                ));
                let pointer = self.element();
                return self.line(format!("OpStore {pointer} {counter}"));
            }
            _ => return self.assign(),
        }
        self.line(format!("{merge} = OpLabel"));
    }
}
