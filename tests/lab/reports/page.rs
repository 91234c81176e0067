use super::browser::ask;
use super::{SCRIPT, reported};
use serde_json::json;

#[test]
fn the_player_opens_at_the_failing_frame_with_the_guilty_joint_marked_and_scrubs() {
    let sandbox = reported(SCRIPT, 1);
    let questions = r#"
        const canvas = await until(() => $(".scenario[open] canvas[data-marked]"));
        const frame = () => Number($(".scenario[open] output").textContent.split(" ")[1]);
        const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
        const ringed = pixels.some((red, at) => at % 4 == 0 && red > 180 && pixels[at + 1] < 60 && pixels[at + 3] > 250);
        const [opened, picture] = [frame(), canvas.toDataURL()];
        const slider = $(".scenario[open] [type=range]");
        slider.value = 3;
        slider.dispatchEvent(new Event("input"));
        const [scrubbed, moved] = [frame(), canvas.toDataURL()];
        canvas.dispatchEvent(new PointerEvent("pointermove", { buttons: 1, movementX: 40 }));
        const orbited = canvas.toDataURL() != moved;
        return { opened, marked: canvas.dataset.marked, ringed, scrubbed, moved: moved != picture, orbited };
    "#;
    let Some(answer) = ask(&sandbox, questions) else { return };
    let frame = &sandbox.json("out/report.json")["scenarios"][1]["checks"][0]["frame"];
    assert!(frame.as_u64().unwrap() > 3);
    let expected =
        json!({ "opened": frame, "marked": "hair_4", "ringed": true, "scrubbed": 3, "moved": true, "orbited": true });
    assert_eq!(answer, expected);
}

#[test]
fn a_long_report_can_be_filtered_and_the_last_ones_plot_is_unpacked() {
    let script = r#"
        local lab = require("springlab")
        for n = 1, 400 do
          lab.scenario("case " .. n .. ".", function() lab.check.that("n", n, { min = 3 }) end)
        end
    "#;
    let questions = r##"
        const shown = () => all(".scenario:not([hidden]) > summary .name").map((name) => name.textContent);
        const [words, passes] = [$("[name=words]"), $("[name=standing][value=pass]")];
        passes.click();
        const failing = shown();
        passes.click();
        words.value = "CASE 400.";
        words.dispatchEvent(new Event("input", { bubbles: true }));
        const packed = all("#scenario-399 [data-packed]").length;
        $("#scenario-399").open = true;
        const plot = await until(() => $("#scenario-399 svg"));
        return { failing, found: shown(), packed, limit: plot.textContent.includes("min 3") };
    "##;
    let Some(answer) = ask(&reported(script, 1), questions) else { return };
    assert_eq!(
        answer,
        json!({ "failing": ["case 1.", "case 2."], "found": ["case 400."], "packed": 1, "limit": true })
    );
}

#[test]
fn awkward_names_stay_text_and_write_nothing_outside_the_folder() {
    let names = ["<script>", "=1+1", "../x", "a,\"b", "髪", "</script><img src=x>"];
    let script = format!(
        r#"
        local lab = require("springlab")
        for _, name in ipairs {{ {} }} do
          lab.scenario(name, function()
            local run = lab.simulate {{ avatar = lab.rig {{ chains = {{ {{ name = name, links = 1, length = 0.1 }} }} }}, seconds = 0.1 }}
            lab.check.stable(run, {{ max_link = 0.05 }})
            lab.check.that(name, 1, {{ max = 0 }})
          end)
        end
        "#,
        names.map(|name| format!("[[{name}]]")).join(", ")
    );
    let sandbox = reported(&script, 1);
    let mut written: Vec<_> = std::fs::read_dir(sandbox.path("")).unwrap().map(|it| it.unwrap().file_name()).collect();
    written.sort();
    assert_eq!(written, ["out", "s.lua"]);
    assert!(!sandbox.read("out/summary.md").lines().any(|line| line.starts_with('<')));

    let junit = serde_json::to_string(&sandbox.read("out/junit.xml")).unwrap().replace('<', "\\u003c");
    let questions = format!(
        r##"
        const cases = new DOMParser().parseFromString({junit}, "text/xml").querySelectorAll("testcase");
        $("#scenario-5").open = true;
        const canvas = await until(() => $("#scenario-5 canvas[data-marked]"));
        const page = all(".scenario > summary .name").map((name) => name.textContent);
        const junit = [...cases].map((found) => found.getAttribute("name"));
        return {{ page, junit, marked: canvas.dataset.marked, images: document.images.length }};
        "##
    );
    let Some(answer) = ask(&sandbox, &questions) else { return };
    assert_eq!(answer, json!({ "page": names, "junit": names, "marked": "</script><img src=x>_1", "images": 0 }));
}
