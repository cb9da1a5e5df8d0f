#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| coreflow_formats::input::fuzz::html(bytes));
