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
        lab.scenario('measuring', function() local run = lab.simulate { avatar = strand, frames = 1 }; while true do lab.measure(run, { y = 'lag' }) end end)";
    sandbox.write("s.lua", script(loops));
    run(&sandbox, &["s.lua", "--max-instructions", "3"]).exits(2);
    for (found, line) in scenarios(&sandbox, "reports/latest").iter().zip([2, 2, 2, 2, 7, 8, 9]) {
        let message = found["error"]["message"].as_str().unwrap();
        assert!(
            message.starts_with(&format!("s.lua:{line}: ")) && message.ends_with("is this an endless loop?"),
            "{message}"
        );
    }
    sandbox.write("s.lua", "local n = 0\nwhile true do n = n + 1 end");
    run(&sandbox, &["s.lua", "--max-instructions", "3"]).exits(2).says("s.lua:2: ");
}

#[test]
fn a_pattern_that_backtracks_for_ever_is_given_up_wherever_it_stands() {
    let (sandbox, stuck) = (Sandbox::new(), "local _ = ('a'):rep(300):find(('.-'):rep(9) .. 'b')");
    let in_motion = format!("lab.simulate {{ avatar = strand, frames = 1, root = function() {stuck} end }}");
    let copying = "local text = ('x'):rep(1000000); while true do text = text .. 'x' end";
    sandbox.write("suite.yaml", "time_limit: 0.2\nscenarios: [s.lua]");
    for text in [script(stuck), scenario(stuck), scenario(&in_motion), scenario(copying)] {
        sandbox.write("s.lua", text);
        run(&sandbox, &["suite.yaml"]).exits(2).says("s.lua").says("timed out");
    }
    sandbox.write("s.lua", scenario(stuck));
    run(&sandbox, &["s.lua"]).exits(2).says("timed out").says("does a pattern backtrack?");
}

#[test]
fn a_long_run_earns_the_instructions_to_go_through_it() {
    let sandbox = Sandbox::new();
    let count = "local sum = 0; for i = 1, 2e6 do sum = sum + 1 end; holds('counted', sum == 2e6)";
    sandbox.write("s.lua", scenario(count));
    let ended = run(&sandbox, &["s.lua", "--max-instructions", "3", "--max-memory", "9"]).exits(2);
    ended.says("3 million Lua instructions").says("--max-instructions 3 --max-memory 9");
    run(&sandbox, &["s.lua", "--max-instructions", "5"]).exits(0);
    sandbox.write("suite.yaml", "scenarios: [s.lua]");
    run(&sandbox, &["suite.yaml", "--max-instructions", "3"]).exits(2);
    sandbox.write("s.lua", scenario(&format!("lab.simulate {{ avatar = strand, frames = 100 }}; {count}")));
    run(&sandbox, &["s.lua", "--max-instructions", "3"]).exits(0);
}

#[test]
fn a_runs_rows_alone_pay_for_several_passes_over_them() {
    let sandbox = Sandbox::new();
    let passes = "local run, peak = lab.simulate { avatar = strand, root = nudge, frames = 1000 }, 0
        for _ = 1, 5 do for _, bone in ipairs(run:bones()) do for frame = 0, run.frames do
          local p = run:parent(bone, frame)
          peak = math.max(peak, (run:position(bone, frame) - p):angle(run:rigid(bone, frame) - p))
        end end end
        check.that('peak', peak, { min = 1 })";
    sandbox.write("s.lua", scenario(passes));
    run(&sandbox, &["s.lua", "--max-instructions", "1"]).exits(0);
}

#[test]
fn long_calls_of_luas_library_pass_on_many_threads() {
    let sandbox = Sandbox::new();
    let joins = "for i = 1, 24 do lab.scenario('s' .. i, function()
        local t = {}; for k = 1, 400000 do t[k] = k / 7 end
        holds('joined', #table.concat(t, ',') > 0)
        end) end";
    sandbox.write("s.lua", script(joins));
    run(&sandbox, &["s.lua", "--threads", "24"]).exits(0);
}

#[test]
fn next_gives_the_least_key_for_one_instruction_a_key() {
    let sandbox = Sandbox::new();
    let body = "local set = {}; for i = 1, 1000 do set['b' .. i] = true end
        for _ = 1, 3600 do assert(next(set) == 'b1') end
        for key in next, set do set[key] = nil; next(set) end
        holds('emptied', next(set) == nil)
        for _ = 1, 300 do
          local key = ({ math.random(40), math.random(40) / 2, 'k' .. math.random(40), math.random(2) == 1 })[math.random(4)]
          set[key] = math.random(3) > 1 or nil
          local walked = nil
          for listed in pairs(set) do walked = next(set, walked); assert(walked == listed) end
          assert(next(set, walked) == nil)
        end";
    sandbox.write("s.lua", scenario(body));
    run(&sandbox, &["s.lua", "--max-instructions", "8"]).exits(0);
}

#[test]
fn a_checks_error_is_the_scenarios_whatever_catches_it() {
    let before = "local run = lab.simulate { avatar = strand, root = nudge, frames = 9 }; check.stable(run); \
        local function bad() check.lag(run, { bones = 'nope', min_degrees = 5 }) end;";
    for caught in [
        "pcall(bad)",
        "xpcall(bad, tostring)",
        "coroutine.resume(coroutine.create(bad))",
        "pcall(coroutine.wrap(bad))",
        "pcall(check.that, 'no figure', nil, { max = 1 })",
        "pcall(function() check.lagg(run) end)",
        "pcall(check.tears, run)",
        "pcall(lab.sweep, { avatar = strand })",
        "pcall(lab.optimise, { avatar = strand })",
        "pcall(lab.tune, { avatar = strand })",
        "pcall(lab.boundary, { avatar = strand })",
    ] {
        run_body(&format!("{before} {caught}")).exits(2).says("s.lua:2: ").says("The script caught this error");
    }
    run_body(&format!("{before} pcall(check.lag, run, {{ bones = 'nope', record = false }})")).exits(0);
}

#[test]
fn memory_and_recursion_are_limited() {
    run_body("pcall(string.rep, 'x', 1 << 30); holds('went on', true)").exits(2).says("s.lua:1: ").says("256 MiB");
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", scenario("holds('made', #('x'):rep(8 << 20) > 0)"));
    run(&sandbox, &["s.lua", "--max-memory", "4"]).exits(2).says("more than 4 MiB");
    run(&sandbox, &["s.lua", "--max-memory", "40"]).exits(0);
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

#[test]
fn what_was_not_recorded_or_could_not_fail_does_not_pass() {
    let touching = "local run = lab.simulate { avatar = strand, root = nudge, frames = 60, \
        colliders = { lab.sphere { center = { 0.1, 1.1, 0 }, radius = 0.05 } } }";
    let ended = |body: &str| run_body(&format!("{touching}\n{body}"));
    ended("holds('some', #run:contacts { frames = { 30, 99 } } > 0)").exits(0);
    ended("holds('none', #run:contacts { frames = { 70, 99 } } == 0)").exits(2).says("did not record these frames");
    ended("check.clearance(run, { min = -1, max_frames = 60 })").exits(0);
    ended("check.clearance(run, { min = -1, max_frames = 1000 })").exits(1).says("was not exercised");

    let compared = |fps: &str| {
        run_body(&format!(
            "local function said(fps) return lab.simulate {{ avatar = 'builtin:mannequin', fps = fps, seconds = 1, \
            expressions = {{ aa = function(t) return t end }} }} end
            check.expressions_agree(said(60), {{ with = said({fps}), seconds = {{ 0, 0.9 }} }})"
        ))
    };
    compared("30").exits(0);
    compared("59.94").exits(1).says("no time in common but their start");
}
