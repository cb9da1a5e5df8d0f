#!/bin/bash
# Fuzzes one parser, starting from the fixtures: run.sh TARGET SECONDS [CARGO_FUZZ_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."
target=$1 seconds=$2 corpus=fuzz/corpus/$1
mkdir -p "$corpus"
case $target in
  feed | html) cp -r fixtures/feeds/. fixtures/news.jsonl "$corpus" ;;
  sgm) for source in fixtures/ace/data/*/*/*/*.sgm; do
    cat "$source" "${source%.sgm}.apf.xml" > "$corpus/$(basename "$source")"
  done ;;
  muc) cp fixtures/corpora/*.muc "$corpus" ;;
  conll) cp fixtures/corpora/*.conll* "$corpus" ;;
  dataflow) cp dataflows/*.toml "$corpus" ;;
  # Zeros of the right length are a model with empty tables.
  model) for kind in names tagger lexicon background topics; do for length in $(seq 8 2 512); do
    { head -n 1 "models/$kind.bin"; head -c "$length" /dev/zero; } > "$corpus/empty-$kind-$length"
  done; done
  cp models/paper-names.bin "$corpus" ;;
esac
# Without a sanitizer, stable Rust will do. The parsers have no unsafe code for one to check.
cargo fuzz run --sanitizer none "${@:3}" "$target" -- \
  -dict=fuzz/markup.dict -max_len=16384 -timeout=10 -max_total_time="$seconds"
