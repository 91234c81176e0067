//! What property tests share: a seed, and damage to files.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

/// So many cases, the same on every run, unless `PROPTEST_CASES` or `PROPTEST_RNG_SEED` asks for others.
pub fn seeded(cases: u32) -> ProptestConfig {
    let asked = ProptestConfig::default();
    ProptestConfig {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { asked.cases } else { cases },
        rng_seed: if asked.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { asked.rng_seed },
        failure_persistence: None,
        ..asked
    }
}

/// At each place, some bytes are taken out and others put in.
#[derive(Clone, Debug)]
pub struct Mutation(Vec<(Index, usize, Vec<u8>)>);

pub fn mutations() -> impl Strategy<Value = Mutation> {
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
