//! The WGSL of a sweep's folds, with the switches that choose among them.

use crate::sim::solver::folds::{Fold, LARGEST_TERM, LOWEST, SensedPoint, Sensor, WILD};
use crate::sim::solver::program::Program;

/// A bit for each fold that `program` has. A kernel holds no others, as each would cost it registers.
pub fn used(program: &Program) -> u32 {
    let folds = program.islands.iter().flat_map(|island| &island.folds).map(|op| op.fold);
    folds.chain([Fold::Watch]).fold(0, |bits, fold| bits | 1 << fold as u32)
}

/// The folds that are [`used`]. A fold that the kernel lacks disowns its world's figures.
pub fn wgsl(used: u32, user_stages: bool) -> String {
    let folds = || Fold::ALL.iter().filter(move |&&(fold, ..)| used >> fold as u32 & 1 == 1);
    let cases = |hook: &str, call: &dyn Fn(String) -> String| -> String {
        let having = folds().filter(|(_, name, text)| text.contains(&format!("fn {name}_{hook}(")));
        having
            .map(|&(fold, name, _)| format!("case {}u: {{ {}; }} ", fold as u32, call(format!("{name}_{hook}"))))
            .collect()
    };
    let add = cases("add", &|function| format!("return {function}(op, best, frame, position, rigid)"));
    let remember = cases("remember", &|function| format!("{function}(op, position)"));
    let figure = cases("figure", &|function| format!("return {function}(op)"));
    let (watch, squares, wild) = (Fold::Watch as u32, Fold::Squares as u32, WILD.to_bits());
    let sensors = Sensor::ALL.iter().map(|&it| (format!("sensor_{it:?}"), it as u32));
    let choices = sensors.chain(SensedPoint::ALL.iter().map(|&it| (format!("point_{it:?}"), it as u32)));
    let choices: String = choices.map(|(name, number)| format!("const {} = {number}u;", name.to_uppercase())).collect();
    let switches = format!(
        "const LOWEST: f32 = {LOWEST:e};
        const SQUARES_FOLD = {squares}u; const LARGEST_TERM: f32 = {LARGEST_TERM:e}; {choices}
        const WILD_BITS = {wild}u; const WATCH_FOLD = {watch}u; const USER_STAGES = {user_stages};
        fn fold_add(op: FoldOp, best: vec4f, frame: u32, position: vec3f, rigid: vec4f) -> vec4f {{
            switch op.fold {{ {add} default: {{ disown_figures(); return best; }} }}
        }}
        fn fold_remember(op: FoldOp, position: vec3f) {{ switch op.fold {{ {remember} default: {{}} }} }}
        fn fold_figure(op: FoldOp) -> vec4f {{ switch op.fold {{ {figure} default: {{ return fetch(op.slot); }} }} }}"
    );
    let files = folds().map(|&(.., text)| text);
    [include_str!("../../../../shaders/fold.wgsl"), &switches].into_iter().chain(files).collect::<Vec<_>>().join("\n")
}
