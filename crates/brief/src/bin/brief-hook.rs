//! `brief hook` as a program of its own, which starts sooner since it is a fraction of the size.

// One shared library less to load is a tenth of a run.
#[cfg(all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static")))]
#[allow(unsafe_code, reason = "it declares nothing, and only names a library")]
#[link(name = "gcc_eh", kind = "static", modifiers = "+whole-archive,-bundle")]
unsafe extern "C" {}

fn main() {
    brief_hooks::main(std::env::args_os().skip(1));
}
