"""An invented month of news in four languages, with its chains."""

import json
import random
import re
from collections.abc import Iterator
from datetime import date, timedelta

LANGUAGES = ("en", "ar", "ru", "ro")
HOSTILE = '<script>alert(1)</script> "Quill"\t=SUM(1)\n<img src=x onerror=alert(2)>'

# Each name in the order of LANGUAGES.
CASTS = [
    (
        "Marta Veldanova|مارتا فيلدانوفا|Марта Велданова|Marta Veldanova",
        "Daniel Korvath|دانيال كورفات|Даниэль Корват|Daniel Korvath",
        "Nordelka|نورديلكا|Норделка|Nordelka",
    ),
    (
        "Marta Veldanova|مارتا فيلدانوفا|Марта Велданова|Marta Veldanova",
        "Karim Zafrani|كريم زفراني|Карим Зафрани|Karim Zafrani",
        "Tarsimar|تارسيمار|Тарсимар|Tarsimar",
    ),
    (
        "Anton Brezhnik|أنطون بريجنيك|Антон Брежник|Anton Brejnik",
        "Lucia Fenmore|لوسيا فينمور|Люсия Фенмор|Lucia Fenmore",
        "Baltavia|بالتافيا|Балтавия|Baltavia",
    ),
    (
        "Samira Daloumi|سميرة دلومي|Самира Далуми|Samira Daloumi",
        "Viktor Stralen|فيكتور سترالين|Виктор Стрален|Victor Stralen",
        "Kestrelon|كيستريلون|Кестрелон|Kestrelon",
    ),
]
TYPES = ("PER", "PER", "ORG")

# A title and a text in each language. A number stands for that member of the cast.
STORIES = [
    (
        "Port talks resume|{0} met {1} at the port to discuss the ferry line that {2} will run.",
        "استئناف محادثات الميناء|جمع لقاء في الميناء بين {0} و {1} لبحث خط العبارات الذي ستديره {2}.",
        "Переговоры в порту возобновились|{0} и {1} обсудили в порту паромную линию компании {2}.",
        "Negocierile din port se reiau|{0} și {1} au discutat în port despre feribotul firmei {2}.",
    ),
    (
        "Four ships ordered|{2} has ordered four ships for the port, {0} and {1} said on Monday.",
        "طلب أربع سفن جديدة|طلبت شركة {2} أربع سفن للميناء، بحسب {0} و {1} يوم الاثنين.",
        "Заказаны четыре судна|{2} заказала четыре судна для порта, сообщили {0} и {1}.",
        "Patru nave comandate|{2} a comandat patru nave pentru port, au anunțat luni {0} și {1}.",
    ),
    (
        "Ferry contract signed|{0} and {1} signed a ten-year contract with {2} for ships and a new port.",
        "توقيع عقد العبارات|تم توقيع عقد السفن والميناء الجديد مع {2} بحضور {0} و {1}.",
        "Контракт на паромы подписан|{0} и {1} подписали с компанией {2} контракт на суда и новый порт.",
        "Contractul a fost semnat|{0} și {1} au semnat cu {2} un contract pentru nave și un nou port.",
    ),
]


OUTLETS = {
    "en": ("Harbour Post", "Tarsimar Times"),
    "ar": ("Al Mina", "Al Bahr"),
    "ru": ("Portovy Vestnik", "Morskie Novosti"),
    "ro": ("Gazeta Portului", "Ziarul Mării"),
}
FIRST_DAY = date(2026, 3, 1)
COPIED_SHARE = 0.15


def line(id: str, story: str, cast: list[str], lang: str = "en", **fields: str) -> str:
    title, template = story.split("|")
    chains = [
        {"id": f"c{at}", "type": TYPES[at], "mentions": [{"text": cast[at]}]}
        for at in map(int, re.findall(r"{(\d)}", template))
    ]
    head = {"id": id, "lang": lang, "title": title, **fields}
    return json.dumps({**head, "text": template.format(*cast), "chains": chains})


def chart(chance: random.Random) -> str:
    """A last line that makes an article a story of its own, and has no word to serve as context."""
    return "\n" + "".join(chance.choices("▁▂▃▄▅▆▇█", k=400))


def feed() -> Iterator[str]:
    chance = random.Random(1)
    for number, age in enumerate(sorted(chance.triangular(0, 30, 25) for _ in range(160))):
        (column,) = chance.choices(range(len(LANGUAGES)), [4, 3, 2, 1])
        (cast,) = chance.choices(CASTS, [5, 2, 3, age * age / 200])
        lang, story = LANGUAGES[column], chance.choice(STORIES)[column]
        names = [member.split("|")[column] for member in cast]
        story += chart(chance)
        outlets = chance.sample(OUTLETS[lang], 2 if chance.random() < COPIED_SHARE else 1)
        for copy, source in enumerate(outlets):
            id, day = f"wire/{number}-{copy}", str(FIRST_DAY + timedelta(int(age)))
            url = f"https://news.example/{id}"
            yield line(id, story, names, lang, date=day, source=source, url=url)
