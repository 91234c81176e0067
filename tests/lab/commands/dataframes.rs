//! Dataframes and plots in scripts.

use crate::support::{Sandbox, repo};

#[test]
fn dataframes_do_what_the_manual_says() {
    let sandbox = Sandbox::new();
    sandbox.run(["run", repo("tests/lab/commands/dataframes.lua").to_str().unwrap(), "--backend", "simd"]).exits(0);
    let page = sandbox.read("reports/latest/index.html");
    for words in ["rate of lag_x", "frequency (Hz)", "&lt;b&gt;"] {
        assert!(page.contains(words), "{words}");
    }
}

const READ: &str = r#"
local lab = require("springlab")
lab.scenario("read", function()
  local data = lab.dataframe(lab.param("file"))
  lab.check.that("sum", data:column("lag"):sum(), { near = 4, tolerance = 0 })
  lab.check.that("text", data:row(2).bone == "b")
end)
"#;

#[test]
fn a_sheet_is_read_however_it_was_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("read.lua", READ);
    let read = |text: &str| {
        sandbox.write("data.csv", text);
        sandbox.run(["run", "read.lua", "--backend", "simd", "--set", "file=data.csv"])
    };
    read("bone,lag\na,1.5\nb,2.5\n").exits(0);
    read("bone,lag\n\"a\nz\",1.5\nb,2.5\n").exits(0);
    read("\u{feff}Monday's run;\r\n;\r\nbone;lag\r\na;1,5\r\n\r\nb;2,5\r\n").exits(0);
    read("bone,lag\na,1.5\nb,oops\n").exits(2).says("line 3").says("`oops` is not a number");
    read("bone,lag\na,oops\nb,2.5\n").exits(2).says("row 1 is `oops`");
}

#[test]
fn a_history_is_a_dataframe() {
    let sandbox = Sandbox::new();
    let script = |body: &str| format!("local lab = require('springlab') lab.scenario('s', function() {body} end)");
    sandbox.write("one.lua", script("lab.check.that('x', lab.param('x', 0), { max = 9 })"));
    for value in ["x=1", "x=3"] {
        sandbox.run(["run", "one.lua", "--backend", "simd", "--history", "past", "--set", value]).exits(0);
    }
    let rows = "local all = lab.history('past') local rows = all:filter(all:column('check'):eq('x'))";
    sandbox.write("two.lua", script(&format!("{rows} lab.check.that('last', rows:column('measured'):last() == 3)")));
    sandbox.run(["run", "two.lua", "--backend", "simd"]).exits(0);
}
