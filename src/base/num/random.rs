//! Random numbers with no state, so that any one can be drawn alone.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A number in `0..1` that depends on `seed`, `index` and `name` alone.
pub fn unit(seed: u64, index: u64, name: &str) -> f64 {
    let bits = xxh3_64_with_seed(&index.to_le_bytes(), xxh3_64_with_seed(name.as_bytes(), seed));
    (bits >> 11) as f64 / (1_u64 << 53) as f64
}
