//! The `springlab` program.

fn main() -> std::process::ExitCode {
    springlab::cli::main()
}
