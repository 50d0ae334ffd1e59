import pytest

from citewell import CitewellError


def test_a_paraphrase_is_found_by_its_vector(examples):
    assert "27 days" in examples.search("vacation allowance")[0].text


def test_a_code_is_found_by_keyword(knowing):
    cw = knowing({f"{n}.txt": f"Part QX{n}7 is kept in the depot." for n in range(60)})
    assert cw.search("QX427", k=1)[0].source == "42.txt"


def test_results_are_ranked_and_limited(examples):
    relevance = [passage.relevance for passage in examples.search("plan", k=4)]
    assert len(relevance) == 4
    assert relevance == sorted(relevance, reverse=True)


@pytest.mark.parametrize("query", ["what's \"SOC-2, roughly?", "C++ AND", "a:b", "NEAR(x* ^y) -z", "multi-factor"])
def test_a_query_is_never_syntax(knowing, query):
    cw = knowing({"x.txt": "SOC-2 covers C++ code, a b testing, y and multi-factor login.", "z1.txt": "Lunch is free."})
    with cw._engine.index.snapshot() as snapshot:
        assert len(snapshot.by_keywords(query, 5)) == 1
    assert cw.search(query)[0].source == "x.txt"


def test_a_query_without_words_finds_nothing(examples):
    assert examples.search("???") == []
    assert examples.ask("???").reason == "not_found"


@pytest.mark.parametrize(("word", "source"), [("退款", "zh.txt"), ("款", "zh.txt"), ("возврат", "ru.txt")])
def test_other_scripts_are_found_but_not_judged(knowing, word, source):
    cw = knowing({"zh.txt": "我们的退款需要十四天。", "ru.txt": "Возврат занимает 14 дней.", "en.txt": "Hello."})
    assert [passage.source for passage in cw.search(word)] == [source]
    answer = cw.ask(word)
    assert (answer.reason, answer.leads[0].source) == ("language", source)


def test_an_english_question_to_a_chinese_collection_says_language(knowing):
    assert knowing({"zh.txt": "我们的退款需要十四天。"}).ask("How long do refunds take?").reason == "language"


@pytest.mark.parametrize("glob", ["hr/*", "hr", "LEAVE.md", ["*.pdf", "*leave*"]])
def test_sources_narrow_the_search(knowing, glob):
    cw = knowing({"hr/leave.md": "Notice is short.", "it.md": "The notice period is 30 days."})
    assert [passage.source for passage in cw.search("notice period", sources=glob)] == ["hr/leave.md"]
    assert cw.ask("How many days is the notice period?", sources=glob).status == "no_answer"


def test_a_filter_that_matches_nothing_is_an_error(examples):
    with pytest.raises(CitewellError, match="No document matches"):
        examples.search("notice", sources="*.pdf")
