#!/usr/bin/env bash
# Trains the built-in name tagger further, in about two hours of two cores. docs/annotation.md has the method.
# usage: models/tagger/train.sh DATA_DIR COREFLOW_BINARY [WORK_DIR]
#
# It needs requirements.txt. SPACY_PYTHON is an interpreter that has spaCy's en_core_web_trf and regex.
# With a WORK_DIR that is kept, a run that was stopped goes on from what it had done.
set -euo pipefail
usage="usage: models/tagger/train.sh DATA_DIR COREFLOW_BINARY [WORK_DIR]"
data=$(realpath "${1:?$usage}")
coreflow=$(realpath "${2:?$usage}")
work=$(realpath "${3:-$(mktemp -d)}")
[[ $# -ge 3 ]] || trap 'rm -r "$work"' EXIT
mkdir -p "$work"
cd "$(dirname "$0")"

# The numbers are minutes of one core.
python3 vocabulary.py "$data" "$work"
python3 doubts.py "$data" "$work" "$coreflow"
"${SPACY_PYTHON:-python3}" english.py "$work" 27
python3 second_opinion.py "$work" 5
[[ -e $work/teacher.pt ]] || python3 teacher.py "$data" "$work" 31
python3 label.py "$data" "$work" 25 0 2 &
python3 label.py "$data" "$work" 25 1 2
wait $!
python3 examples.py "$data" "$work"
start=$work/student.pt
[[ -e $start ]] || start=../tagger.bin
python3 student.py "$work" 40 "$start"
python3 export.py "$work" ..
# Left out: a corpus that misses many names, one that marks common nouns, and one under the GPL.
dev=$(find "$data/ner" -name '*-dev.conll*' -not -path '*/il-ner/*' -not -path '*/cleananercorp/*' -not -path '*/ronec/*')
mapfile -t dev <<<"$dev"
"$coreflow" train --models .. tagger --held-out "${dev[@]}" "$data"/gold/{slavicner,ntrex-ar-en}/docs.jsonl \
    --out ../tagger.bin
