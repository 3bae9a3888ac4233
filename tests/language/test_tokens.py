import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mind_tui.language.tokens import fold, index_terms, query_terms, terms, words


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_accents_and_case_fold_away(form):
    assert fold(unicodedata.normalize(form, "Autenticação")) == "autenticacao"


def test_japanese_voicing_marks_survive_folding():
    assert (
        fold(unicodedata.normalize("NFD", "サンドボックス")) == fold("ｻﾝﾄﾞﾎﾞｯｸｽ") == "サンドボックス"
    )


def test_unspaced_scripts_are_read_in_pairs_and_part_from_latin():
    assert words("API配置文件") == ["api", "配置", "置文", "文件"]


def test_an_identifier_counts_whole_and_in_parts():
    assert terms("getUserName") == ["getusernam", "get", "user", "name"]
    assert terms("src/cart.py") == ["src/cart.py", "cart.py", "src", "cart", "py"]
    assert terms("C++ or C#") == ["c++", "c#"]


def test_inflections_share_a_stem_in_english_and_russian():
    assert terms("running migrations проекта") == terms("run migration проект")


def test_stop_words_count_only_in_a_query_that_has_nothing_else():
    assert query_terms("how do I run the tests here?") == {"run": "run", "test": "tests"}
    assert list(query_terms("don’t")) == ["don't"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(st.characters()))
def test_any_text_can_be_found_by_its_own_terms(text):
    indexed = index_terms(text)
    assert set(query_terms(text)) <= set(indexed)
    assert all(term.split() == [term] and '"' not in term for term in indexed)
