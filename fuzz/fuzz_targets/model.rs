#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| coreflow::fuzz::model(bytes));
