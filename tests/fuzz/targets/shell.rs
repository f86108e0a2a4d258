//! The reading of a shell command. None is run.

#![no_main]

use std::path::Path;

use brief_hooks::guard::Reading;
use brief_shell::Script;

libfuzzer_sys::fuzz_target!(|input: &str| {
    Reading::of(&Script::read(input, Path::new("/nowhere/p"), Some(Path::new("/nowhere"))));
});
