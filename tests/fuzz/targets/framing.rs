//! The gateway's reading of a stream, with a limit that is low enough to reach.

#![no_main]

use brief_mcp::LineReader;
use futures_util::FutureExt;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (mut reader, mut count) = (LineReader::new(input, 600), 0);
    while reader.advance().now_or_never().unwrap() {
        reader.message();
        count += 1;
    }
    assert!(
        count
            <= input
                .split(|&byte| byte == b'\n')
                .filter(|line| !line.trim_ascii().is_empty())
                .count()
    );
    if let Ok(value) = serde_json::from_slice::<brief_policy::Value<'_>>(input) {
        let written = serde_json::to_vec(&value).unwrap();
        assert!(
            serde_json::from_slice::<brief_policy::Value<'_>>(&written).unwrap().same_as(&value)
        );
    }
});
