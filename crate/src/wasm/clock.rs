//! Times the stages, for the benchmark.

use wasm_bindgen::prelude::*;
use web_sys::Performance;

#[wasm_bindgen]
extern "C" {
    /// The global one, which a window, a worker and Node all have.
    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static PERFORMANCE: Performance;
}

pub(super) struct Clock {
    last: f64,
    pub laps: Vec<(&'static str, f64)>,
}

impl Clock {
    pub fn new() -> Self {
        let mut clock = Self { last: 0.0, laps: Vec::new() };
        clock.restart();
        clock
    }

    pub fn restart(&mut self) {
        self.last = PERFORMANCE.with(Performance::now);
    }

    /// Ends a stage.
    pub fn lap(&mut self, stage: &'static str) {
        self.laps.push((stage, PERFORMANCE.with(Performance::now) - self.last));
        self.restart();
    }
}
