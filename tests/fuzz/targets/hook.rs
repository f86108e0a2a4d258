//! A host's payload, in the supervised project that `run` starts this in.

#![no_main]

use std::ffi::OsString;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // With a folder of its own, it could name any on this machine.
    if !input.windows(3).any(|it| it == b"cwd") && !input.windows(4).any(|it| it == b"\\u00") {
        let host = ["auto", "codex", "claude", "copilot"][input.len() % 4];
        if let Ok(answer) =
            brief_hooks::answer(["--provider", host].into_iter().map(OsString::from), input)
        {
            assert!(serde_json::from_str::<serde_json::Value>(&answer).unwrap().is_object());
        }
    }
});
