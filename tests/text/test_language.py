import re
from pathlib import Path

import pytest

from textcat.data.document import Document
from textcat.errors import InputError, UsageError
from textcat.model.corpus import raw_corpus
from textcat.options.spec import build
from textcat.options.text import LANGUAGES, TextOptions
from textcat.text.language import detect_language, other_languages, stop_list

SAMPLES = {
    "english": "The children are playing in the garden with a dog, and it has not rained.",
    "german": "Die Kinder spielen mit dem Hund im Garten, und es hat nicht geregnet.",
    "french": "Les enfants jouent dans le jardin avec un chien, et il ne pleut pas.",
    "spanish": "Los niños juegan en el jardín con una pelota, pero su madre está en la casa.",
    "portuguese": "As crianças estão no jardim com uma bola, mas ela foi ao mercado.",
    "italian": "I bambini sono nel giardino con il cane, che è molto vecchio.",
    "dutch": "De kinderen spelen met een hond in de tuin, want het is mooi weer.",
    "swedish": "Barnen leker med en hund och jag är hemma för att det regnar.",
    "danish": "Jeg har købt noget af hendes mad, og det blev meget godt efter en time.",
    "norwegian": "Jeg har kjøpt noe av hennes mat, og det ble mye bedre etter en time.",
    "finnish": "Lapset ovat pihalla koiran kanssa, mutta hän on jo kotona.",
    "turkish": "Çocuklar bahçede bir köpek ile oynuyor ve hava bugün çok sıcak.",
    "polish": "Dzieci bawią się w ogrodzie, ale pies jest już bardzo stary.",
    "czech": "Děti jsou na zahradě, protože jejich pes je už velmi starý.",
    "hungarian": "Az idő nagyon szép, és egy kutya is van a kertben.",
    "romanian": "Copiii sunt în grădină cu un câine, pentru că este foarte cald.",
    "indonesian": "Mereka sedang bermain di kebun dengan anjing yang sangat tua.",
    "russian": "Дети играют в саду с собакой.",
    "ukrainian": "Діти вже грають у саду, бо він дуже гарний і їхній.",
    "greek": "Τα παιδιά παίζουν στον κήπο.",
    "arabic": "يلعب الأطفال في الحديقة",
    "persian": "این کتاب را از دوستم برای تو گرفتم",
    "hindi": "बच्चे बगीचे में खेल रहे हैं",
    "chinese": "我喜欢用 Python 做机器学习",
    "japanese": "機械学習は難しい",
    "korean": "아이들이 정원에서 놀고 있다",
    "thai": "เด็กเล่นอยู่ในสวน",
    "other": "ბავშვები ბაღში თამაშობენ",
}


@pytest.mark.parametrize("language", SAMPLES)
def test_detection(language):
    assert detect_language(SAMPLES[language]) == language


@pytest.mark.parametrize(
    "sample",
    [
        "",
        "1 2 3 🙂",
        "card declined\ntop up failed\nexchange rate",
        "la la la la land",
        "vitamin a e o y",
        "Los Angeles, Las Vegas, El Paso " + "flight hotel booking price " * 50,
        "The word 机器 means machine, and мир means peace.",
    ],
)
def test_weak_evidence_means_english(sample):
    assert detect_language(sample) == "english"


def test_only_the_start_counts():
    assert detect_language(SAMPLES["german"] * 1000 + SAMPLES["french"] * 5000) == "german"


def test_at_least_twelve_languages_have_a_list():
    assert sum(bool(stop_list(TextOptions(language))) for language in LANGUAGES) >= 12
    assert stop_list(TextOptions("tamil")) == stop_list(TextOptions("english", "none")) == frozenset()


@pytest.mark.parametrize(
    ("language", "dropped", "kept"),
    [
        ("english", "the it be in most", "not no nor never without isn't cannot computer"),
        ("german", "der und", "nicht kein nie ohne gut recht"),
        ("french", "le et", "ne pas jamais sans été"),
        ("spanish", "el y", "no ni nunca sin estado"),
        ("russian", "и в", "не нет ни без война"),
        ("turkish", "ve bir", "değil yok"),
    ],
)
def test_lists_hold_no_negation_and_no_topic(language, dropped, kept):
    stops = stop_list(TextOptions(language))
    assert stops >= set(dropped.split())
    assert stops.isdisjoint(kept.split())


def test_a_stop_file_is_kept_by_content(tmp_path):
    path = tmp_path / "stop.txt"
    path.write_bytes("\ufeffZebra\r\n# a comment\r\n\r\nété, ant | another\r\n".encode())
    options = build(TextOptions, {"language": "EN", "stop_words": str(path)})
    assert stop_list(options) == {"zebra", "été", "ant"}
    assert options == build(TextOptions, {"language": "english", "stop_words": list(options.stop_words)})


def test_bad_options_name_the_cause(tmp_path):
    path = tmp_path / "stop.txt"
    with pytest.raises(InputError, match=r"stop\.txt: No such file"):
        build(TextOptions, {"stop_words": path})
    path.write_bytes(b"\xe9t\xe9")
    with pytest.raises(InputError, match="not UTF-8"):
        build(TextOptions, {"stop_words": path})
    with pytest.raises(UsageError, match="--language klingon: choose from auto, arabic"):
        build(TextOptions, {"language": "klingon"})


def settled(texts, **typed):
    batches = [[Document("", (), text)] for text in texts]
    corpus = raw_corpus("texts", batches, typed, "textbook")
    assert list(corpus.batches) == batches
    return corpus.recipe.text


@pytest.mark.parametrize("language", SAMPLES)
def test_one_language_brings_no_other(language):
    assert other_languages([SAMPLES[language]] * 5, language) == []


@pytest.mark.parametrize(
    ("shares", "expected"),
    [
        ({"english": 50, "german": 10}, "german"),
        ({"english": 99, "german": 1}, "none"),
        ({"english": 5000, "french": 1000, "german": 1000}, "french+german"),
        ({"spanish": 30, "english": 10}, "english"),
    ],
)
def test_every_language_with_a_real_share_is_found_wherever_it_stands(shares, expected):
    texts = [SAMPLES[language] for language, count in shares.items() for _ in range(count)]
    options = settled(texts)
    assert (options.language, options.other_languages) == (next(iter(shares)), expected)
    assert settled(texts, language="en").other_languages == "none"


def test_other_languages_can_be_typed():
    assert stop_list(settled(["a"], other_languages="fr+German")) >= {"the", "und", "et"}
    with pytest.raises(UsageError, match="does nothing without --stop-words default"):
        settled(["a"], other_languages="fr", stop_words="none")


def test_no_cluster_of_a_mixed_corpus_is_named_by_function_words(cli):
    mixed = Path(__file__).parents[1] / "cases/mixed-english-german.csv"
    cli("cluster", mixed, "-k", 4, "--save-model", "clusters.joblib")
    named = set(re.findall(r"\w+", cli("inspect", "clusters.joblib").out))
    assert {"paket", "rechnung", "parcel"} <= named
    assert named.isdisjoint({"ist", "der", "und", "die", "das"})


def test_a_pipe_and_a_file_find_the_same_other_languages(cli, tmp_path):
    texts = [SAMPLES["english"]] * (100_000 // len(SAMPLES["english"])) + [SAMPLES["german"]] * 200
    lines = "".join(" ".join(text.split()) + "\n" for text in texts)
    (tmp_path / "mixed.txt").write_text(lines, "utf-8")
    from_file = cli("preprocess", "mixed.txt", "--format", "lines").out
    assert '"other_languages":"german"' in from_file
    assert cli("preprocess", "--format", "lines", stdin=lines).out == from_file
