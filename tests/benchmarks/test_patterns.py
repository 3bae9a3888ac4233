import re

import pytest

from benchmarks.growth import finding, texts
from benchmarks.growth.texts import Text

SOURCE = r"""
import re
_ANCHORED = re.compile("a+")
_HANDED_ON = re.compile("b+", re.I)

def _lazy(pattern):
    return re.compile(pattern)

def read(text, name, unknown):
    _ANCHORED.fullmatch(text), print(_HANDED_ON), _lazy("c+").match(text)
    digits = "[0-9]+"
    for sign, _ in (("<", 1), (">", 2)):
        re.search(f"{sign}{digits}{re.escape(name)}", text)
    re.sub("d+", "", text, flags=re.M)
    re.match(unknown.pattern, text)
"""


@pytest.fixture(scope="module")
def own():
    return finding.find()


def test_each_way_to_write_a_pattern_is_found_with_its_use():
    found = finding.find([finding.Source("a.py", SOURCE, "errors")])
    assert {each.pattern: {*each.uses} for each in found.patterns} == {
        re.compile("a+"): {"fullmatch"},
        re.compile("b+", re.I): {finding.SCAN},
        re.compile("c+"): {"match"},
        re.compile("<[0-9]+name"): {"search"},
        re.compile(">[0-9]+name"): {"search"},
        re.compile("d+", re.M): {finding.SCAN},
    }
    assert found.unresolved == ["a.py:15: name 'unknown' comes from callers; add it to EXAMPLES"]


@pytest.mark.parametrize("line", ["import re as patterns", "from re import sub", "import regex"])
def test_another_name_for_the_library_is_reported(line):
    assert finding.find([finding.Source("a.py", line, "errors")]).unresolved == [f"a.py: {line}"]


def test_every_pattern_of_minds_is_known_to_the_benchmark(own):
    assert own.unresolved == []
    places = " ".join(each.place for each in own.patterns)
    for place in ("mind_tui/redaction/", "store/", "cues.txt", "sentences.txt"):
        assert place in places


def test_texts_are_drawn_from_the_pattern_itself():
    tried = texts.against(re.compile(r"(?:key|token)=\s*(?:very )+long"))
    assert {Text("", "key="), Text("key=", " ", "\0x\0"), Text("key=", "very ")} <= {*tried}
    assert texts.against(re.compile("ab?c{1,3}")) == []
