use super::reported;
use crate::support::{Ended, Sandbox, needs, repo};
use serde_json::json;
use springlab::mannequin;
use std::path::Path;
use std::process::Command;

/// The mannequin with a few of its chains. With `inside`, each chain of hair starts deeper in the head than the last.
fn avatar(inside: bool) -> Vec<u8> {
    let mut gltf = mannequin::document(mannequin::AVATAR, Path::new("")).unwrap();
    let springs = gltf.json["extensions"]["VRMC_springBone"]["springs"].as_array_mut().unwrap();
    springs.drain(8..32);
    for (number, spring) in (0..8).zip(springs).filter(|_| inside) {
        spring["joints"][0]["hitRadius"] = json!(0.055 + 0.002 * f64::from(number));
    }
    gltf.to_glb().unwrap()
}

/// Runs `pages/all.mjs`, whose tests share their reports and one of each browser.
#[test]
#[ignore = "needs browsers"]
fn every_page_leads_to_its_trouble_in_chromium_and_firefox() {
    needs("browsers", repo("target/browsers/node_modules/puppeteer-core").exists());
    let sandbox = Sandbox::new();
    sandbox.write("sound.vrm", avatar(false));
    sandbox.write("inside.vrm", avatar(true));
    let mut node = Command::new("node");
    node.arg(repo("tests/lab/reports/pages/all.mjs")).current_dir(sandbox.path(""));
    node.env("SPRINGLAB", env!("CARGO_BIN_EXE_springlab"));
    for (variable, names) in [("CHROMIUM", ["chromium", "google-chrome"]), ("FIREFOX", ["firefox-esr", "firefox"])] {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let mut paths = std::env::split_paths(&folders).flat_map(|folder| names.map(|name| folder.join(name)));
        let path = paths.find(|path| path.exists());
        needs("browsers", path.is_some());
        node.env(variable, path.unwrap());
    }
    Ended::of(&mut node).exits(0);
}

#[test]
fn awkward_names_write_nothing_outside_the_folder() {
    let sandbox = reported(include_str!("pages/awkward.lua"), 1);
    let mut written: Vec<_> = std::fs::read_dir(sandbox.path("")).unwrap().map(|it| it.unwrap().file_name()).collect();
    written.sort();
    assert_eq!(written, ["out", "s.lua"]);
    assert!(!sandbox.read("out/summary.md").lines().any(|line| line.starts_with('<')));
}
