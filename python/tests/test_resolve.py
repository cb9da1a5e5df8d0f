import csv
from datetime import datetime, timedelta

import coreflow
import numpy as np
import pandas as pd
import pytest

COLUMNS = ["doc", "chain", "entity", "type", "lang", "name"]


def test_the_table_is_the_commands(articles, fixtures, command, tmp_path):
    command("run", fixtures / "news.jsonl", "--clusters", tmp_path / "table.tsv")
    with open(tmp_path / "table.tsv", encoding="utf-8") as table:
        expected = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert len(expected) > len(articles)
    for given in [articles, iter(articles), fixtures / "news.jsonl"]:
        found = coreflow.resolve(given)
        assert [{name: row[name] for name in COLUMNS} for row in found] == expected


def test_a_dataframe_gives_a_dataframe(articles):
    table = coreflow.resolve(pd.DataFrame(articles))
    assert table.to_dict("records") == pd.DataFrame(coreflow.resolve(articles)).to_dict("records")
    spellings = set(table[table.entity_name == "Marta Veldanova"].name)
    assert {"Marta Veldanova", "Марта Велданова"} <= spellings
    assert list(coreflow.resolve(pd.DataFrame()).columns[:6]) == COLUMNS


def test_a_dataframes_own_values_and_headings_are_read(tmp_path):
    mention = {"start": np.int64(0), "end": 7.0}
    chains = np.array([{"id": 1, "type": "PER", "mentions": (mention,)}])
    frame = pd.DataFrame(
        {
            "Story": ["Ann Roe spoke.", "Ann Roe left."],
            "Title": [np.nan, pd.NA],
            "Published At": [pd.Timestamp("2026-03-02 10:30+01:00"), pd.NaT],
            "URL": ["https://example.org/a", None],
            "chains": [chains, chains],
            7: [object(), b"\xff"],
        },
        index=pd.Index([11, 12], name="id"),
    )
    table = coreflow.resolve(frame, text_field="story", mentions=True, state=tmp_path)
    assert table[["doc", "name", "mentions"]].values.tolist() == [
        ["11", "Ann Roe", [[0, 7]]],
        ["12", "Ann Roe", [[0, 7]]],
    ]
    shown = coreflow.show(tmp_path, table.entity[0])["documents"]
    dated = next(document for document in shown if document["doc"] == "11")
    assert (dated["date"], dated["url"]) == ("2026-03-02T09:30:00Z", "https://example.org/a")


def test_texts_and_feeds_are_articles_too(fixtures):
    texts = ["Ingrid Valdemar met Tomas Okoro on Monday.", "Fares go up, said Tomas Okoro."]
    for given in [texts, pd.Series(texts), fixtures / "feeds/rss.xml", fixtures / "feeds/texts"]:
        table = coreflow.resolve(given, lang="en")
        entities = [row["entity"] for row in table if row["name"] == "Tomas Okoro"]
        assert len(entities) == 2 and len(set(entities)) == 1


def test_a_bad_article_is_named_and_the_rest_is_resolved(marked):
    endless = {"id": "x"}
    endless["self"] = endless
    given = [marked("a", "Ann Roe"), {"id": "b"}, endless, {"text": "\ud800"}, marked("c", "Li Na")]
    with pytest.warns(coreflow.InputWarning, match="line 2: no text") as caught:
        assert [row["doc"] for row in coreflow.resolve(given)] == ["a", "c"]
    assert [bad["line"] for bad in caught[0].message.rejected] == [2, 3, 4]
    with pytest.raises(coreflow.InputError, match="line 3: nested deeper"):
        coreflow.resolve(given, strict=True)


def test_a_body_that_is_not_found_is_told():
    with pytest.warns(coreflow.InputWarning, match='no body was found.*"story"'):
        coreflow.resolve([{"title": "Talks", "story": "Ann Roe spoke on Monday."}])


@pytest.mark.filterwarnings("ignore:documents are dropped as too old")
def test_old_documents_expire(marked):
    start = datetime(2026, 1, 1)
    days = [marked(str(day), "Ann Roe", date=start + timedelta(day)) for day in range(3000)]
    for retain in ["10d", timedelta(days=10)]:
        kept = {row["doc"] for row in coreflow.resolve(days, retain=retain)}
        assert "2999" in kept and "0" not in kept


def test_wrong_options_are_named(tmp_path):
    with pytest.raises(TypeError, match="text_column"):
        coreflow.resolve([], text_column="body")
    with pytest.raises(ValueError, match="choose dmy or mdy"):
        coreflow.resolve([], date_order="ymd")
    with pytest.raises(coreflow.Error, match="cannot read"):
        coreflow.resolve(tmp_path / "missing.jsonl")
