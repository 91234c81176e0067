//! The folder and the shell of someone who follows the manual.

use crate::devices::visemes::vowel;
use crate::support::{Ended, Sandbox, Started, repo};
use springlab::internals::{VISEMES, installed};
use std::net::UdpSocket;
use std::path::Path;
use std::process::Command;

/// The port that the manual names. Tests take a free one instead.
const VMC_PORT: &str = "39539";

/// Slurm on one machine with no queue: each task of an array, or the one job, runs at once.
const SBATCH: &str = r#"#!/usr/bin/env bash
tasks=1-1
while [ "$1" != /dev/stdin ]; do
  case $1 in --array) tasks=$2 ;; --output) log=$2 ;; --parsable) array=7 ;; esac
  shift
done
shift
job=$(cat)
for task in $(seq "${tasks%-*}" "${tasks#*-}"); do
  SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_PER_TASK=1 sh -c "$job" job "$@" >"${log//%a/$task}" 2>&1
  status=$?
done
echo "$array"
[ -n "$array" ] || exit $status
"#;

/// npm with no network: it installs the three-vrm that the tests already have.
const NPM: &str = "#!/bin/sh\nln -s \"$THREE_VRM/node_modules\" .\n";

pub struct Reader(pub Sandbox);

impl Reader {
    /// A folder with those of a reader's own files that `page` speaks of.
    pub fn of(page: &str) -> Self {
        let sandbox = Sandbox::new();
        if page.contains("avatar.vrm") {
            sandbox.run(["export", "builtin:mannequin", "--out", "avatar.vrm"]).exits(0);
        }
        if page.contains("speech.wav") {
            sandbox.write("speech.wav", vowel(0, 120.0));
            let row = |(index, viseme)| {
                sandbox.write(&format!("{viseme}.wav"), vowel(index, 120.0));
                format!("{viseme}.wav,{viseme}\n")
            };
            sandbox.write("labels.csv", format!("file,viseme\n{}", String::from_iter((0..).zip(VISEMES).map(row))));
        }
        let collide = std::fs::read(repo("shaders/stages/collide.wgsl")).unwrap();
        sandbox.write("my_stages/collide.wgsl", collide);
        let slurm = std::fs::read_to_string(repo("scripts/slurm.sh")).unwrap();
        let stand_ins = [(".bin/sbatch", SBATCH), (".bin/npm", NPM), (".bin/xdg-open", "#!/bin/sh\n")];
        for (name, text) in stand_ins.into_iter().chain([("scripts/slurm.sh", &*slurm)]) {
            Ended::of(Command::new("chmod").arg("+x").arg(sandbox.write(name, text))).exits(0);
        }
        Self(sandbox)
    }

    /// A line for the shell, with the binary under test first on the path.
    fn shell(&self, line: &str) -> Command {
        let binary = Path::new(env!("CARGO_BIN_EXE_springlab")).parent().unwrap().to_owned();
        let path = std::env::var_os("PATH").unwrap();
        let path = [binary, self.0.path(".bin")].into_iter().chain(std::env::split_paths(&path));
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(self.0.path("")).env("PATH", std::env::join_paths(path).unwrap());
        if line.contains("engine setup") {
            shell.env("XDG_CACHE_HOME", self.0.path(".cache")).env("THREE_VRM", installed().unwrap());
        }
        shell
    }

    /// Types a line, and plays the tracker, the listener or the Ctrl-C that it waits for.
    pub fn types(&self, line: &str) -> Ended {
        if line.contains("--watch") {
            let mut watcher = Started::new(&mut self.shell(&format!("exec {line}")));
            let text = watcher.until("Watching");
            Ended { code: i32::from(!text.contains("Watching") || text.contains("FAIL")), text }
        } else if line.contains("vmc record") {
            let mut recorder = Started::new(&mut self.shell(&line.replace(VMC_PORT, "0")));
            let address = recorder.first_line.strip_prefix("listening on ").unwrap();
            self.0.run(["vmc", "play", "builtin:walk", "--to", address]).exits(0);
            recorder.finish()
        } else {
            let listener = UdpSocket::bind("127.0.0.1:0").unwrap();
            Ended::of(&mut self.shell(&line.replace(VMC_PORT, &listener.local_addr().unwrap().port().to_string())))
        }
    }
}
