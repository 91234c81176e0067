//! Opens a report in headless Chromium and asks it questions.

use crate::support::{Sandbox, cannot_run};
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

const BROWSERS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];
const PATIENCE: Duration = Duration::from_secs(120);

/// Runs before the page's own script, so that it sees that script's errors.
const HARNESS: &str = r#"
const say = (value) => console.log(`ANSWER ${JSON.stringify(value)} END`);
addEventListener("error", (event) => say({ error: event.message }));
addEventListener("unhandledrejection", (event) => say({ error: String(event.reason) }));
addEventListener("securitypolicyviolation", (event) => say({ error: `the page asks for ${event.blockedURI}` }));
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const until = async (find) => {
  while (!find()) await new Promise((resolve) => setTimeout(resolve, 20));
  return find();
};
"#;

/// What the JavaScript `body` returns in a copy of `out/index.html` that has no other file beside it.
/// `None`, said aloud, without a browser.
pub fn ask(sandbox: &Sandbox, body: &str) -> Option<Value> {
    let script = format!("<script>{HARNESS} onload = async () => say(await (async () => {{ {body} }})())</script>");
    let page =
        sandbox.write("alone/page.html", sandbox.read("out/index.html").replacen("<main>", &(script + "<main>"), 1));
    let start = |browser| {
        Command::new(browser)
            // The sandbox needs privileges that containers lack, and the browser needs no network.
            .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"])
            .args(["--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr", "--window-size=1280,900"])
            .arg(format!("--user-data-dir={}", sandbox.path("profile").display()))
            .arg(&page)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .ok()
    };
    let Some(mut browser) = BROWSERS.into_iter().find_map(start) else {
        cannot_run("Chromium");
        return None;
    };
    let log = BufReader::new(browser.stderr.take().unwrap());
    let (sender, answers) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let answer = |line: String| Some(line.split_once("ANSWER ")?.1.rsplit_once(" END")?.0.to_owned());
        sender.send(log.lines().map_while(Result::ok).find_map(answer))
    });
    let answer = answers.recv_timeout(PATIENCE);
    browser.kill().unwrap();
    browser.wait().unwrap();
    let answer: Value = serde_json::from_str(&answer.ok().flatten().expect("the page gave no answer")).unwrap();
    assert_eq!(answer.get("error"), None);
    Some(answer)
}
