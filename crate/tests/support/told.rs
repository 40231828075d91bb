//! A route as text, with each step's line in the assembly and in the IR.

use spirv_throughline::Route;

pub fn tell(route: &Route) -> String {
    let mut told = format!("\n# {}: {}\n", route.id, route.summary);
    for (prefix, steps) in [("from ", &route.origins), ("", &route.steps)] {
        for step in steps {
            let (role, assembly) = (step.role, step.place.assembly.line);
            let ir = step.place.ir.map_or("-".into(), |range| range.line.to_string());
            told += &format!("#   {prefix}{role:?} {assembly}/{ir}: {}\n", step.text);
        }
    }
    told
}
