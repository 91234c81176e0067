//! The start-up arithmetic self-test: equal bits are a fact about a driver, not a promise of WGSL.
//! Twin: `shaders/self_test.wgsl`.

use super::Gpu;
use super::shader::ShaderText;
use crate::base::error::Result;
use crate::base::num::{Affine, Real, V3, V4, random};
use crate::sim::solver::program::Quad;

const CASES: usize = 1024;

/// Vectors of ordinary size, and every eighth case small enough for its products to underflow.
fn case(index: usize) -> [Quad; 2] {
    let size = if index.is_multiple_of(8) { 1e-11 } else { 2.0 };
    let word = |word: usize| ((random::unit(0, (6 * index + word) as u64, "self-test") - 0.5) * size) as f32;
    [[word(0), word(1), word(2), 0.0], [word(3), word(4), word(5), 0.0]]
}

fn expected([a, b]: [Quad; 2]) -> [Quad; 2] {
    let (a, b) = (V4::<f32>::splat(a).xyz, V4::<f32>::splat(b).xyz);
    let cancelled: V3<f32> = (a * 1.0 + b) - a;
    let frame = Affine { x: a, y: b, z: a.cross(b), position: a }.turned(V4 { xyz: b.unit(), w: 0.5 });
    let first = V4 { xyz: frame.point(cancelled), w: a.x.smooth_step(0.15, 5.0) };
    [first, V4 { xyz: a.back_to(b, 0.3), w: a.dot(b).reciprocal() }].map(|quad| quad.snapped().lane(0))
}

/// Whether `arithmetic`, the WGSL twin of `num`, gives the CPU's bits on this device.
pub fn passes(gpu: &Gpu, arithmetic: &str) -> Result<bool> {
    let test = include_str!("../../../../shaders/self_test.wgsl");
    let pipeline = gpu.link(&gpu.compile(&ShaderText::of([arithmetic, test]))?, None)?;
    let cases: Vec<[Quad; 2]> = (0..CASES).map(case).collect();
    let buffer = gpu.upload(&cases)?;
    gpu.dispatch(&pipeline, &gpu.bind(&pipeline, &[&buffer]), [CASES, 1])?;
    let results: Vec<[u32; 8]> = gpu.download(&buffer, CASES)?;
    Ok(cases.into_iter().zip(results).all(|(case, result)| bytemuck::cast::<_, [u32; 8]>(expected(case)) == result))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::run::tests::LOCKSTEP;
    use crate::sim::solver::gpu::shader::EXACT;

    #[test]
    fn arithmetic_that_differs_in_its_last_bit_fails() {
        let Some(gpu) = LOCKSTEP.gpu() else { return };
        let reordered = EXACT
            .replace("add(add(products.x, products.y), products.z)", "add(products.x, add(products.y, products.z))");
        assert_ne!(reordered, EXACT);
        assert!(!passes(gpu, &reordered).unwrap());
        assert_eq!(passes(gpu, EXACT).unwrap(), gpu.adapter.tier == "exact");
    }
}
