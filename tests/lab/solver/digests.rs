//! A digest depends on the scenario alone. One that changes here changes every user's baselines.

use super::needs_gpu;
use crate::support::{Sandbox, repo, shared};

/// Runs the lines of `pinned.tsv` whose avatar `find` knows, with `flags`.
fn compare(find: impl Fn(&str) -> Option<String>, flags: &[&str]) {
    let (sandbox, pinned) = (Sandbox::new(), std::fs::read_to_string(repo("tests/lab/solver/pinned.tsv")).unwrap());
    let mut compared = 0;
    for line in pinned.lines().skip(1) {
        let [avatar, drive, model, frames, digest] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        if let Some(avatar) = find(avatar) {
            let arguments = ["simulate", &avatar, "--drive", drive, "--model", model, "--frames", frames];
            sandbox.run(arguments.iter().chain(flags)).exits(0).says(digest);
            compared += 1;
        }
    }
    assert!(compared > 0);
}

fn builtin(avatar: &str) -> Option<String> {
    avatar.starts_with("builtin:").then(|| avatar.into())
}

#[test]
fn the_mannequin_has_its_pinned_digests_on_every_cpu_backend() {
    compare(builtin, &["--backend", "scalar"]);
    compare(builtin, &["--backend", "simd", "--threads", "1"]);
    compare(builtin, &["--backend", "simd", "--threads", "2"]);
}

#[test]
#[ignore = "needs gpu"]
fn the_mannequin_has_its_pinned_digests_on_the_gpu() {
    needs_gpu();
    compare(builtin, &["--backend", "gpu"]);
}

#[test]
#[ignore = "needs corpus, gpu"]
fn every_corpus_avatar_keeps_its_pinned_digests_in_lockstep() {
    needs_gpu();
    let corpus = shared("corpus/avatars");
    compare(|avatar| builtin(avatar).is_none().then(|| corpus.join(avatar).display().to_string()), &["--require-gpu"]);
}
