//! Damage to files, for property tests.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

/// The same cases on every run. `PROPTEST_CASES` sets how many.
pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..ProptestConfig::default() }
}

/// At each place, some bytes are taken out and others put in.
#[derive(Clone, Debug)]
pub(crate) struct Mutation(Vec<(Index, usize, Vec<u8>)>);

pub(crate) fn mutations() -> impl Strategy<Value = Mutation> {
    let words = ["", "-", "9", "0", "4294967295", "1e999", "nan", "null", "\"", ",", ";", "\n", "\r", "[", "]", "{"];
    let word = (0..30_usize, prop::sample::select(words.to_vec())).prop_map(|(cut, word)| (cut, word.into()));
    let digit = (b'0'..=b'9').prop_map(|digit| (1, vec![digit]));
    let byte = any::<u8>().prop_map(|byte| (1, vec![byte]));
    let edit = (any::<Index>(), prop_oneof![word, digit, byte]).prop_map(|(at, (cut, new))| (at, cut, new));
    prop::collection::vec(edit, 1..4).prop_map(Mutation)
}

impl Mutation {
    pub fn applied(&self, mut bytes: Vec<u8>) -> Vec<u8> {
        for (at, cut, new) in &self.0 {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + cut), new.iter().copied());
        }
        bytes
    }
}
