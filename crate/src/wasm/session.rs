//! What the page asks of a run.

use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::run::options_from_js;
use super::{Analysis, to_js};
use crate::ide::Pane;
use crate::ide::session::{self, Colouring, Motion};

#[wasm_bindgen(typescript_custom_section)]
const MOTION: &str = r#"export type Motion = "instruction" | "call" | "iteration" | Pane;"#;

/// Throws the reason why a value is not the options of a run.
#[wasm_bindgen(js_name = checkRunOptions)]
pub fn check_run_options(options: &JsValue) -> Result<(), JsError> {
    options_from_js(options).map(drop)
}

/// A run that can be stepped through. It holds memory in the wasm until it is freed.
#[wasm_bindgen]
pub struct Session(session::Session);

/// Work that is done a little at a time. It holds memory in the wasm until it is freed.
#[wasm_bindgen]
pub struct Task(Box<dyn FnMut() -> Option<JsValue>>);

#[wasm_bindgen]
impl Task {
    /// Does a little more. Gives a list of the one answer, once there is one.
    #[wasm_bindgen(unchecked_return_type = "[unknown] | undefined")]
    pub fn advance(&mut self) -> JsValue {
        self.0().unwrap_or_default()
    }
}

fn task(mut task: impl session::Task<Answer: Serialize> + 'static) -> Task {
    Task(Box::new(move || task.advance().map(|answer| to_js(&[answer]))))
}

#[wasm_bindgen]
impl Analysis {
    /// What a run's `entry` may be.
    pub fn entries(&self) -> Vec<String> {
        self.analysis.entries()
    }

    /// Gets ready to run, as a pixel of the picture if one is given. It throws the reason why not.
    pub fn session(&self, options: &JsValue, pixel: Option<Vec<u32>>) -> Result<Session, JsError> {
        let pixel = pixel.and_then(|pixel| pixel.try_into().ok());
        let session =
            session::Session::new(self.analysis.clone(), options_from_js(options)?, pixel);
        session.map(Session).map_err(|reason| JsError::new(&reason))
    }
}

#[wasm_bindgen]
impl Session {
    /// Runs a little further. True once the run has ended.
    pub fn record(&mut self) -> bool {
        self.0.record()
    }

    /// How many steps have been recorded.
    pub fn steps(&self) -> f64 {
        self.0.steps() as f64
    }

    /// The run, as far as it has been recorded.
    #[wasm_bindgen(unchecked_return_type = "RunSummary")]
    pub fn summary(&self) -> JsValue {
        to_js(&self.0.summary())
    }

    /// Goes to just after a step, and tells what a lane holds there.
    #[wasm_bindgen(unchecked_return_type = "Standing")]
    pub fn seek(&mut self, step: f64, lane: usize) -> JsValue {
        to_js(&self.0.seek(step as u64, lane))
    }

    /// Finds the step that a motion leads to. A pane's name stands for the motion to its `line`.
    pub fn find(
        &self,
        from: f64,
        #[wasm_bindgen(unchecked_param_type = "Motion")] motion: &str,
        line: u32,
        backwards: bool,
        lane: usize,
    ) -> Task {
        let motion = match motion {
            "call" => Motion::OverCall,
            "iteration" => Motion::Iteration,
            "assembly" => Motion::Line(Pane::Assembly, line),
            "ir" => Motion::Line(Pane::Ir, line),
            _ => Motion::Instruction,
        };
        task(self.0.find(from as u64, motion, backwards, lane))
    }

    /// Follows the route of an id through the run.
    pub fn taken(&self, id: &str, lane: usize) -> Option<Task> {
        self.0.taken(id, lane).map(task)
    }

    /// What a lane holds for an id, at the step that was last looked at.
    #[wasm_bindgen(unchecked_return_type = "Held | undefined")]
    pub fn held(&self, id: &str, lane: usize) -> JsValue {
        to_js(&self.0.held(id, lane))
    }

    /// Finds where the value that a lane holds just after a step came from.
    pub fn cause(&self, handle: u32, step: f64, lane: usize) -> Task {
        task(self.0.cause(handle, step as u64, lane))
    }

    /// Draws a fragment shader. `name` is an output's key, an id or a control's name.
    pub fn picture(
        &self,
        #[wasm_bindgen(unchecked_param_type = "'output' | 'value' | 'exit'")] by: &str,
        name: String,
    ) -> Task {
        task(self.0.picture(match by {
            "value" => Colouring::Value(name),
            "exit" => Colouring::Exit(name),
            _ => Colouring::Output(name),
        }))
    }
}
