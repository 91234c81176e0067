//! Tells Cargo about the folders that are embedded, so that a file added to one is not left out.

fn main() {
    println!("cargo::rerun-if-changed=scenarios");
    println!("cargo::rerun-if-changed=src/script/stubs");
}
