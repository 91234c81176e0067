//! A script repeats, ends, and reaches nothing outside itself.

use super::*;

#[test]
fn an_endless_loop_names_its_line_whatever_catches_it() {
    let sandbox = Sandbox::new();
    let loops = "local function spin() while true do end end
        lab.scenario('pcall', function() while true do pcall(spin) end end)
        lab.scenario('handler', function() while true do xpcall(spin, spin) end end)
        lab.scenario('coroutine', function() while true do coroutine.resume(coroutine.create(spin)) end end)
        lab.scenario('motion', function() lab.simulate { avatar = strand, seconds = 1, root = spin } end)
        lab.scenario('printing', function() while true do pcall(print, 'again') end end)
        lab.scenario('building', function() while true do lab.rig { chains = { { links = 999, length = 1 } } } end end)
        lab.scenario('copying', function() local text = ('x'):rep(100000); while true do text = text .. 'x' end end)";
    sandbox.write("s.lua", script(loops));
    run(&sandbox, &["s.lua"]).exits(2);
    for (found, line) in scenarios(&sandbox, "reports/latest").iter().zip([2, 2, 2, 2, 7, 8, 9]) {
        let message = found["error"]["message"].as_str().unwrap();
        assert!(
            message.starts_with(&format!("s.lua:{line}: ")) && message.ends_with("is this an endless loop?"),
            "{message}"
        );
    }
    sandbox.write("s.lua", "local n = 0\nwhile true do n = n + 1 end");
    run(&sandbox, &["s.lua"]).exits(2).says("s.lua:2: ");
}

#[test]
fn a_pattern_that_backtracks_for_ever_is_given_up_wherever_it_stands() {
    let (sandbox, stuck) = (Sandbox::new(), "local _ = ('a'):rep(300):find(('.-'):rep(9) .. 'b')");
    let in_motion = format!("lab.simulate {{ avatar = strand, frames = 1, root = function() {stuck} end }}");
    for text in [script(stuck), scenario(stuck), scenario(&in_motion)] {
        sandbox.write("s.lua", text);
        run(&sandbox, &["s.lua"]).exits(2).says("s.lua").says("does a pattern backtrack?");
    }
}

#[test]
fn a_long_run_earns_the_instructions_to_go_through_it() {
    let count = "local sum = 0; for i = 1, 60e6 do sum = sum + 1 end; holds('counted', sum == 60e6)";
    run_body(count).exits(2).says("is this an endless loop?");
    run_body(&format!("lab.simulate {{ avatar = strand, frames = 100000 }}; {count}")).exits(0);
}

#[test]
fn memory_and_recursion_are_limited() {
    run_body("pcall(string.rep, 'x', 1 << 30); holds('went on', true)").exits(2).says("s.lua:1: ").says("256 MiB");
    run_body("local function deep() return 1 + deep() end; deep()").exits(2).says("s.lua:2: ");
    let nested = "local function again() lab.simulate { avatar = strand, frames = 1, root = again } end; again()";
    run_body(nested).exits(2).says("s.lua:");
}

#[test]
fn nan_is_the_same_text_whatever_its_sign() {
    run_body(
        "for _, nan in ipairs { 0 / 0, -(0 / 0) } do
          holds('tostring', tostring(nan) == 'nan')
          holds('format', ('%s %.2f %g %5.1e'):format(nan, nan, nan, nan) == 'nan nan nan   nan')
          holds('concat', table.concat({ 1, nan, '-nan', 2.5 }, ' ', 2) == 'nan -nan 2.5')
        end",
    )
    .exits(0);
}

#[test]
fn there_is_no_way_to_a_file_or_a_program() {
    run_body(
        "for _, name in ipairs { 'io', 'os', 'debug', 'package', 'dofile', 'loadfile' } do
          holds(name, _G[name] == nil and load('return ' .. name)() == nil and not pcall(require, name))
        end
        holds('bytecode', string.dump == nil and load('\\27Lua', 'chunk', 'b') == nil)",
    )
    .exits(0);
    run_body("os.time()").exits(2).says("s.lua:2: `os` is not available");
}

#[test]
fn a_script_writes_only_inside_the_report_folder() {
    let sandbox = Sandbox::new();
    let outside = sandbox.path("outside.csv");
    let saves = format!(
        "lab.scenario('../x', function()
          local run = lab.simulate {{ avatar = strand, frames = 1 }}
          for _, name in ipairs {{ '../../x.csv', [[{}]], [[..\\x.csv]] }} do holds(name, not pcall(run.save, run, name)) end
          run:save('bones.csv', {{ bones = 'hair_4' }})
        end)",
        outside.display()
    );
    sandbox.write("s.lua", script(&saves));
    run(&sandbox, &["s.lua", "--out", "deep/out"]).exits(0);
    let listed = |folder| std::fs::read_dir(sandbox.path(folder)).unwrap().count();
    assert_eq!((listed(""), listed("deep")), (2, 1));
    let saved = scenarios(&sandbox, "deep/out")[0]["files"][0].as_str().unwrap().to_owned();
    assert_eq!(sandbox.read(&format!("deep/out/{saved}")).lines().count(), 3);
}

#[test]
fn tables_are_walked_and_sorted_in_a_stated_order() {
    run_body(
        "local t, by_pairs, by_next = { 'a', 'b', z = 1, y = 1, [-1] = 1, [true] = 1, [2.5] = 1 }, {}, {}
        for key in pairs(t) do by_pairs[#by_pairs + 1] = tostring(key) end
        for key in next, t do by_next[#by_next + 1] = tostring(key); t[key] = nil; next(t) end
        holds('pairs', table.concat(by_pairs, ' ') == '-1 1 2 2.5 y z true')
        holds('next, while clearing', table.concat(by_next, ' ') == '-1 1 2 2.5 y z true')
        holds('keys with no order', not pcall(pairs, { [{}] = 1, [{}] = 2 }))
        local list, stable = {}, true
        for i = 1, 500 do list[i] = { key = i * 7 % 5, place = i } end
        table.sort(list, function(a, b) return a.key < b.key end)
        for i = 2, 500 do
          local a, b = list[i - 1], list[i]
          stable = stable and (a.key < b.key or a.key == b.key and a.place < b.place)
        end
        holds('a stable sort', stable)",
    )
    .exits(0);
}

#[test]
fn what_a_script_prints_is_the_same_on_every_run() {
    let sandbox = Sandbox::new();
    let body = "print(math.random(), math.random(1000), {}, print, ('%s'):format({}), strand, 0/0); \
        math.randomseed(); print(math.random()); holds('a', true)";
    sandbox.write("s.lua", scenario(body));
    let [first, second] = ["a", "b"].map(|out| {
        run(&sandbox, &["s.lua", "--out", out]).exits(0);
        scenarios(&sandbox, out)[0]["log"].clone()
    });
    assert_eq!(first, second);
    assert!(first[0].as_str().unwrap().ends_with("table: #2\tfunction: #3\ttable: #1\tuserdata: #4\tnan"), "{first}");
}

#[test]
fn a_module_is_loaded_once_and_its_paths_are_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/rigs.lua", "loads = (loads or 0) + 1\nreturn { sibling = require('sibling') }");
    sandbox.write("lib/sibling.lua", "local lab = require('springlab')\nreturn function()\nlab.avatar('a.vrm') end");
    sandbox.write("lib/cycle.lua", "require('cycle')");
    let body = "holds('once', require('lib.rigs') == require('./lib/rigs') and loads == 1)
        holds('a cycle', select(2, pcall(require, 'lib.cycle')):find('requires itself'))
        require('lib.rigs').sibling()";
    sandbox.write("s.lua", scenario(body));
    run(&sandbox, &["s.lua"]).exits(2).says("lib/sibling.lua:3: lib/a.vrm");
    let checks = scenarios(&sandbox, "reports/latest")[0]["checks"].clone();
    assert_eq!([&checks[0]["status"], &checks[1]["status"]], ["pass", "pass"]);
}
