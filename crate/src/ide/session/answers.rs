//! What a session answers to the page. Steps count from 1, and step 0 is the start.

use crate::run::Value;
use crate::{Diagnostic, Edge, Place, Role};

macro_rules! answers {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug)]
        #[cfg_attr(feature = "wasm", derive(serde::Serialize, tsify::Tsify))]
        #[cfg_attr(feature = "wasm", serde(rename_all = "camelCase"))]
        $item
    )*};
}

answers! {
    pub struct RunSummary {
        pub entry: String,
        pub has_workgroups: bool,
        /// Whether it is a kernel that states none.
        pub takes_workgroup_size: bool,
        pub lanes: u32,
        pub steps: u64,
        pub has_ended: bool,
        /// The lane whose outputs these are.
        pub lane: u32,
        pub discarded: bool,
        pub diagnostics: Vec<Diagnostic>,
        /// What the options give that this module cannot take.
        pub left_out: Vec<LeftOut>,
        pub forms: Vec<DataForm>,
        pub inputs: Vec<Datum>,
        pub outputs: Vec<Datum>,
        pub counts: RunCounts,
        /// Only a fragment shader has one.
        pub picture: Option<PictureChoices>,
    }

    pub struct LeftOut {
        /// An input's key. None for the entry.
        pub key: Option<String>,
        pub reason: String,
    }

    /// An input or an output.
    pub struct Datum {
        pub key: String,
        pub name: Option<String>,
        /// Its place among the forms.
        pub form: u32,
        #[cfg_attr(feature = "wasm", tsify(type = "Value"))]
        pub value: Value,
        /// Whether it is what a fragment shader writes to a location.
        pub is_colour: bool,
        /// Whether the picture varies it.
        pub is_swept: bool,
    }

    /// How a value is laid out as JSON. Its parts are places among the forms.
    #[cfg_attr(feature = "wasm", serde(tag = "kind"))]
    pub enum DataForm {
        Bool,
        Integer { name: String },
        Float { name: String },
        List { element: u32 },
        Struct { members: Vec<(Option<String>, u32)> },
        /// `{ pointee }`, or an address.
        Pointer { pointee: Option<u32> },
        /// An image, a sampler or both. `texel` is the form of a texel's component.
        Handle { texel: Option<u32>, settings: Vec<(String, Vec<String>)> },
        Other,
    }

    /// What the whole run did, in all lanes but helpers.
    pub struct RunCounts {
        pub assembly: PaneCounts,
        pub ir: PaneCounts,
        /// How often each branch was taken. Those that never were are left out.
        pub edges: Vec<(Edge, u64)>,
        /// The labels of the blocks that ran.
        pub blocks: Vec<String>,
    }

    pub struct PaneCounts {
        /// The first and the last line of each stretch that did not run, in order.
        pub idle: Vec<(u32, u32)>,
        /// How often the exits of a line were taken.
        pub exits: Vec<Note>,
    }

    /// What is shown at the end of a line. A list of them is in the order of the lines.
    pub struct Note {
        pub line: u32,
        pub text: String,
        /// The same with every digit, or in words, if that says more.
        pub title: Option<String>,
    }

    /// Where a run stands just after a step, and what one lane holds there.
    pub struct Standing {
        pub step: u64,
        pub lane: u32,
        /// The instruction that has just run.
        pub place: Option<Place>,
        /// Such as "iteration 3 of loop_1".
        pub iteration: Option<String>,
        /// Such as "(1, 0, 0) of workgroup (0, 0, 0)".
        pub invocation: Option<String>,
        pub lanes: Vec<LaneState>,
        pub assembly: Vec<Note>,
        pub ir: Vec<Note>,
    }

    pub struct LaneState {
        /// Whether it took part in the step.
        pub is_active: bool,
        pub is_helper: bool,
    }

    /// What a lane did along a route.
    pub struct Taken {
        /// For each of the route's origins and then its steps. None where a run cannot tell.
        pub visits: Vec<Option<Visits>>,
        /// The first of them, in order.
        pub passages: Vec<Passage>,
        pub total: u32,
    }

    /// How often a value came by a step of its route, and what it was the first few times.
    #[derive(Default)]
    pub struct Visits {
        pub count: u32,
        pub values: Vec<String>,
    }

    /// What a lane holds for an id.
    pub struct Held {
        /// To ask for its cause.
        pub handle: u32,
        /// None if it has nothing yet.
        pub text: Option<String>,
    }

    pub struct Passage {
        pub step: u64,
        pub role: Role,
        /// Such as `exit_loop` or `OpStore`.
        pub label: String,
        pub line: u32,
        /// Of the innermost loop, from 1.
        pub iteration: Option<u32>,
        pub value: String,
    }

    /// Where a value came from.
    pub struct Explanation {
        pub role: Role,
        pub text: String,
        /// When and where that happened, unless it was so from the start.
        pub step: Option<u64>,
        pub lane: u32,
        pub line: Option<u32>,
        /// What went into it.
        pub operands: Vec<Ingredient>,
    }

    pub struct Ingredient {
        pub name: String,
        pub value: String,
        /// To ask for its cause in turn. A constant has none.
        pub handle: Option<u32>,
    }

    /// What a picture can be coloured by, beside a value.
    pub struct PictureChoices {
        pub size: u32,
        /// The key and the name of each output that holds numbers.
        pub outputs: Vec<(String, String)>,
        pub controls: Vec<ControlChoice>,
    }

    pub struct ControlChoice {
        /// Such as `loop_1`.
        pub name: String,
        /// The lines of the IR that stand for it: its own, and those of its exits.
        pub lines: Vec<u32>,
    }

    pub struct Pixels {
        /// How many numbers each pixel has. For exits they are a place among `ways`, and the
        /// iterations of a loop.
        pub components: u32,
        /// Row by row. NaN stands for a pixel that has nothing to show.
        #[cfg_attr(feature = "wasm", serde(serialize_with = "crate::wasm::floats"))]
        #[cfg_attr(feature = "wasm", tsify(type = "Float32Array"))]
        pub numbers: Vec<f32>,
        pub ways: Vec<Way>,
        /// Why there is no picture.
        pub fault: Option<String>,
    }

    /// A way out of a control.
    pub struct Way {
        pub label: String,
        pub place: Place,
    }
}
