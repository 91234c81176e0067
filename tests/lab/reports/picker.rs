//! The landmark picker, in a browser.

use super::browser::ask;
use crate::support::Sandbox;

/// Clicks each suggested point on the target where the template has it, and saves.
const PICK_ALL: &str = r##"
const { template, suggested } = JSON.parse($("#heads").textContent);
const disabled = $("#save").disabled;
const box = $("#target").getBoundingClientRect();
for (const [, vertex] of suggested) {
  const [x, y] = template.positions.slice(3 * vertex).map((value) => (0.95 * value) / 20000);
  const at = { clientX: box.left + (0.5 + x) * box.width, clientY: box.top + (0.5 - y) * box.height };
  $("#target").dispatchEvent(new MouseEvent("click", at));
}
let saved;
URL.createObjectURL = (blob) => ((saved = blob), "#");
HTMLAnchorElement.prototype.click = () => {};
$("#save").click();
return { disabled, caption: $("#target-name").textContent, file: await saved.text() };
"##;

#[test]
fn the_picker_saves_landmarks_that_a_transfer_takes() {
    let sandbox = Sandbox::new();
    let transfer = |template: &str, target: &str, out: &str, more: &[&str]| {
        sandbox.run([&["transfer", "--template", template, "--target", target, "--out", out], more].concat())
    };
    let name = "<!--<script>.glb";
    transfer("builtin:face", "builtin:head", name, &[]).exits(0);
    transfer("builtin:blinking", name, "out.glb", &[]).exits(1).says("no lids to close");
    let page = sandbox.json("reports/latest/report.json")["scenarios"][0]["files"][0].clone();
    sandbox.write("out/index.html", sandbox.read(&format!("reports/latest/{}", page.as_str().unwrap())));
    let Some(answer) = ask(&sandbox, PICK_ALL) else { return };
    assert!(answer["disabled"] == true && answer["caption"] == format!("The target: {name}"), "{answer}");

    let file = answer["file"].as_str().unwrap();
    assert!(file.starts_with("template,target\n") && file.lines().count() == 15, "{file}");
    sandbox.write("landmarks.csv", file);
    let again = transfer("builtin:blinking", name, "out.glb", &["--landmarks", "landmarks.csv", "--shapes", "jawOpen"]);
    assert!(!again.exits(0).text.contains("inside the mouth"));
}
