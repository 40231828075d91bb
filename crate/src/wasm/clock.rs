//! Times the stages through `performance`. In the page, the browser's profiler shows them too.

use wasm_bindgen::prelude::*;
use web_sys::Performance;

#[wasm_bindgen]
extern "C" {
    /// The global one, which a window, a worker and Node all have.
    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static PERFORMANCE: Performance;
}

const MARK: &str = "throughline";
/// The timeline of a program that embeds the package is that program's own.
const USES_TIMELINE: bool = cfg!(feature = "queries");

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
        PERFORMANCE.with(|performance| {
            if USES_TIMELINE {
                performance.clear_marks_with_mark_name(MARK);
                let _ = performance.mark(MARK);
            }
            self.last = performance.now();
        });
    }

    /// Ends a stage. The timeline keeps only each stage's latest entry, so it does not grow.
    pub fn lap(&mut self, stage: &'static str) {
        PERFORMANCE.with(|performance| {
            self.laps.push((stage, performance.now() - self.last));
            if USES_TIMELINE {
                let name = format!("{MARK}: {stage}");
                performance.clear_measures_with_measure_name(&name);
                let _ = performance.measure_with_start_mark(&name, MARK);
            }
        });
        self.restart();
    }
}
