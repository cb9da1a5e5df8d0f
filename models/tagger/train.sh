#!/usr/bin/env bash
# Trains the built-in name tagger, in about 80 minutes of one core. docs/annotation.md has the method.
# usage: models/tagger/train.sh DATA_DIR [TEACHER_MINUTES LABELLING_MINUTES STUDENT_MINUTES]
set -euo pipefail
data=$(realpath "${1:?usage: models/tagger/train.sh DATA_DIR}")
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

python3 teacher.py "$data" "$work" "${2:-30}"
python3 label.py "$data" "$work" "${3:-20}"
python3 vocabulary.py "$data" "$work"
python3 examples.py "$data" "$work" gold
python3 examples.py "$data" "$work" taught
python3 student.py "$work" "$work/taught.pickle" "$work/student.pt" "${4:-25}"
python3 export.py "$work" "$work/student.pt" ..
