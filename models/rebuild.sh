#!/usr/bin/env bash
# Rebuilds every shipped model from the training data: byte for byte, but for the name tagger.
# usage: models/rebuild.sh DATA_DIR
set -euo pipefail
data=$(realpath "${1:?usage: models/rebuild.sh DATA_DIR}")
cd "$(dirname "$0")/.."

# A model may be trained with the help of an earlier one, which --models reads from its new file.
cargo build --release
train() { "${CARGO_TARGET_DIR:-target}/release/coreflow" train --models models "$@"; }

parallel=("$data"/parallel/{flores200,pud,ro-sts,tico19,xquad}/tuples.jsonl)
train lexicon "$data"/lexicons/omw-wiktionary/*-en.tsv --parallel "${parallel[@]}" --out models/lexicon.bin
english_documents() {
    sed -n 's/["\\[:cntrl:]]/ /g; s/^# text = \(.*\)/{"lang":"en","text":"\1"}/p' \
        "$data"/pos/ud-english-ewt/en-train.conllu "$data"/coref/ontogum/en-train.conllu
}
train background "$data"/parallel/{flores200,pud,xquad}/tuples.jsonl <(english_documents) --out models/background.bin

models/tagger/train.sh "$data" "${CARGO_TARGET_DIR:-target}/release/coreflow"

# Debian has these folders in unicode-cldr-core, mecab-ipadic and wordnet-base.
linking=$(mktemp -d)
trap 'rm -r "$linking"' EXIT
models/gazetteer_lists.py /usr/share/unicode/cldr/common /usr/share/mecab/dic/ipadic /usr/share/wordnet \
    "$data/names" "$linking"
cargo build --release  # with the new legal forms
lists=(--names "$data/names" --lexicons "$data/lexicons")
train gazetteer "${lists[@]}" --places "$linking" --out models/gazetteer.bin
train names "${lists[@]}" --out models/names.bin
marked=("$data"/chains/*/*.jsonl.gz "$data"/gold/{slavicner,ntrex-ar-en}/docs.jsonl)
train chains "${marked[@]}" --out models/chains.txt
train boundaries "${marked[@]}" --out models/boundaries.txt
cargo build --release  # the link model learns from the chains that the new models make
for shape in listed kindred tagged; do bench/generate.py "$data" "$linking/$shape" --shape "$shape"; done
train links "$data"/gold/{slavicner,ntrex-ar-en,bible-ar-en,xc-translate-persons,hipe} \
    "$linking"/{listed,kindred,tagged} --raw "$data"/gold/slavicner --raw "$data"/gold/ntrex-ar-en \
    --pairs models/name-pairs.tsv --out models/links.txt
cargo build --release  # the list model weighs the new link model's scores
screens=()
for corpus in dwie slavicner ntrex-ar-en; do
    models/screening_list.py "$data/gold/$corpus" "$data/names" > "$linking/$corpus.csv"
    screens+=(--screen "$data/gold/$corpus" "$linking/$corpus.csv")
done
train lists "${screens[@]}" --out models/lists.txt

english=("$data"/pos/ud-english-ewt/en-train.conllu "$data"/coref/ontogum/en-train.conllu)
romanian=("$data"/pos/ud-romanian-rrt/ro-{train,dev}.conllu)
train pos "${english[@]}" --test "$data"/pos/ud-english-ewt/en-test.conllu --out models/pos-en.bin
train pos "${romanian[@]}" --test "$data"/pos/ud-romanian-rrt/ro-test.conllu --out models/pos-ro.bin
train wordnet --english /usr/share/wordnet --romanian "$data"/wordnets/rowordnet/wn-data-ron.tab \
    --forms "${romanian[0]}" --out models/wordnet.bin
unlabelled_documents() {
    jq -c '.id as $id | .texts | to_entries[] | select(.key == "en" or .key == "ro")
        | {id: "\(.key)/\($id)", lang: .key, text: .value}' "$data"/parallel/{flores200,xquad}/tuples.jsonl
}
train heuristics "${english[1]}" --held-out "$data"/coref/ontogum/en-dev.conllu \
    --unlabelled "${english[0]}" "${romanian[0]}" <(unlabelled_documents) --out models/heuristics.toml
train paper-names "$data"/names/*/ar-en.tsv "$data"/names/wikidata-trex/{ru,el,he}-en.tsv \
    --most-pairs 4000 --out models/paper-names.bin
train topics "$data"/parallel/{flores200,pud,tico19,xquad}/tuples.jsonl --out models/topics.bin \
    --topics 500 --iterations 100 --passage-words 30 --stop-words 25 --min-count 2
