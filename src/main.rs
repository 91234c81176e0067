//! The `springlab` program.

use std::env;

/// A run fills hundreds of megabytes once. This allocator asks for them in large pages, and keeps what is freed for the next run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // With no desktop session, Mesa's device-select layer prints errors about looking for one.
    if cfg!(target_os = "linux")
        && ["XDG_RUNTIME_DIR", "NODEVICE_SELECT"].iter().all(|name| env::var_os(name).is_none())
    {
        // SAFETY: no other thread has been started yet.
        unsafe { env::set_var("NODEVICE_SELECT", "1") };
    }
    springlab::internals::main()
}
