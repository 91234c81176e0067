//! Running the binary, and finding what tests need from outside the repository.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

/// A path in the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Fails the running test unless the machine has `what`. Such a test is marked `#[ignore = "needs corpus, gpu"]`, so that a
/// machine without it reports it as skipped and never as passed. `scripts/test.sh` runs those whose needs are met.
pub fn needs(what: &str, is_there: bool) {
    assert!(is_there, "this test needs `{what}`; `scripts/test.sh` installs it, or skips the test");
    let thread = std::thread::current();
    let Some((module, test)) = thread.name().and_then(|name| name.rsplit_once("::")) else { return };
    let files = [".rs", "/mod.rs"].map(|ending| repo(&format!("tests/lab/{}{ending}", module.replace("::", "/"))));
    let source: String = files.iter().flat_map(std::fs::read_to_string).collect();
    let mark = source.split(&format!("\nfn {test}()")).next().unwrap().lines().last().unwrap();
    let is_marked = mark.starts_with("#[ignore = \"needs") && mark.split([' ', ',', '"']).any(|word| word == what);
    assert!(is_marked, "{module}::{test} is not marked as one that needs `{what}`");
}

/// A path in `../shared`, the data that is not ours to commit.
pub fn shared(path: &str) -> PathBuf {
    let path = repo("../shared").join(path);
    needs("corpus", path.exists());
    path
}

pub fn needs_gpu() {
    needs("gpu", Sandbox::new().run(["doctor", "--require-gpu"]).code == 0);
}

const VALIDATE: &str = r#"
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(bytes).then(({ issues, info }) => {
  console.log(`${issues.numErrors} errors, ${issues.numWarnings} warnings, ${info.animationCount} animation`, issues);
});
"#;

/// Puts a glTF file through the Khronos validator, whose summary must hold `words`.
pub fn validate(file: &Path, words: &str) {
    needs("validator", repo("target/validator/node_modules/gltf-validator").exists());
    let mut node = Command::new("node");
    node.current_dir(repo("target/validator")).args(["--input-type=commonjs", "-e", VALIDATE]).arg(file);
    Ended::of(&mut node).exits(0).says(words);
}

/// A scratch folder in which the binary runs.
pub struct Sandbox(tempfile::TempDir);

/// How the binary ended.
#[derive(Debug)]
pub struct Ended {
    pub code: i32,
    /// Its stdout, then its stderr.
    pub text: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_springlab"));
        command.current_dir(self.0.path());
        command
    }

    pub fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Ended {
        Ended::of(self.command().args(args))
    }
}

impl Ended {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Self { code: output.status.code().unwrap_or_else(|| panic!("killed by a signal:\n{text}")), text }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "no `{words}` in:\n{}", self.text);
        self
    }
}

/// A program that has printed its first line. It is killed if the test ends before it does.
pub struct Started {
    pub child: Child,
    out: BufReader<ChildStdout>,
    pub first_line: String,
}

impl Started {
    pub fn new(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let (mut out, mut first_line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        out.read_line(&mut first_line).unwrap();
        Self { child, out, first_line: first_line.trim().into() }
    }

    /// What it prints up to a line that begins with `words`.
    pub fn until(&mut self, words: &str) -> String {
        let mut text = String::new();
        while self.out.read_line(&mut text).unwrap() > 0 && !text.lines().last().unwrap().starts_with(words) {}
        text
    }

    pub fn finish(&mut self) -> Ended {
        let mut text = String::new();
        self.out.read_to_string(&mut text).unwrap();
        Ended { code: self.child.wait().unwrap().code().unwrap(), text }
    }

    /// Ends it as Ctrl-C would.
    #[cfg(unix)]
    pub fn interrupt(&mut self) -> Ended {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), rustix::process::Signal::INT)
            .unwrap();
        self.finish()
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
