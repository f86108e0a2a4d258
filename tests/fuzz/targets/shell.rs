//! The reading of a shell command. None is run.

#![no_main]

use std::path::Path;

use brief_hooks::guard::Reading;
use brief_shell::Script;

/// The reader recovers from a panic in the parser that it uses, so only its own are findings.
fn pass_over_the_parser() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|it| it.file().contains("brush-parser")) {
            abort(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: pass_over_the_parser(), |input: &str| {
    Reading::of(&Script::read(input, Path::new("/nowhere/p"), Some(Path::new("/nowhere"))));
});
