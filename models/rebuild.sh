#!/usr/bin/env bash
# Rebuilds every shipped model, byte for byte, from the training data.
# usage: models/rebuild.sh DATA_DIR
set -euo pipefail
data=$(realpath "${1:?usage: models/rebuild.sh DATA_DIR}")
cd "$(dirname "$0")/.."

# Built anew for each step, because a model may be trained with the help of an earlier, embedded one.
train() { cargo run --release --quiet -- train "$@"; }

