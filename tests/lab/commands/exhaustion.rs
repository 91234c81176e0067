//! A request that is too large, or a stream that is full, ends with an exit code and never with an abort or a panic.

use super::*;

#[test]
fn a_run_past_the_limits_is_refused_before_memory_is_taken_for_it() {
    let sandbox = Sandbox::new();
    for command in [
        "vmc play builtin:walk --repeat 4000000000 --out x.vmcrec",
        "vmc play builtin:walk --fps 1e12 --out x.vmcrec",
        "simulate builtin:mannequin --backend scalar --frames 4000000000",
        "simulate builtin:mannequin --backend scalar --frames 4000000000 --drive sway",
    ] {
        sandbox.run(command.split(' ')).exits(2).says("frames");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_stream_is_no_panic_and_lost_output_is_no_success() {
    let (sandbox, full) = (Sandbox::new(), || std::fs::File::options().write(true).open("/dev/full").unwrap());
    Ended::of(sandbox.command().args(["inspect", "absent"]).stderr(full())).exits(2);
    Ended::of(sandbox.command().args(["run", "--list"]).stdout(full())).exits(2).says("standard output");
    for (holds, code) in [(true, 2), (false, 1)] {
        sandbox.write("s.lua", scenario(&format!("holds('it', {holds})")));
        Ended::of(sandbox.command().args(["run", "s.lua", "--backend", "scalar"]).stdout(full()).stderr(full()))
            .exits(code);
    }
}

#[test]
fn a_reader_that_has_gone_changes_no_exit_code() {
    let (sandbox, closed) = (Sandbox::new(), || std::io::pipe().unwrap().1);
    Ended::of(sandbox.command().args(["run", "--list"]).stdout(closed())).exits(0);
    Ended::of(sandbox.command().args(["inspect", "absent"]).stderr(closed())).exits(2);
}
