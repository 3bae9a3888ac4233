"""Where a value ends, and whether a label of some weight makes it a secret."""

from typing import NamedTuple

from mind_tui.redaction import vocabulary as known
from mind_tui.redaction.labels import Weight, names_a_secret
from mind_tui.redaction.scanning import Span, compiled, words_of
from mind_tui.redaction.shapes import Shape, shape_of

_VALUE = (
    r"(?:(?P<quote>\\{0,7}(?:\"\"\"|[\"'`])|\*\*(?=\w))|[“„«「])(?P<quoted>[^\n]{0,400}?)"
    r"(?(quote)(?P=quote)|[”“»」])"
    r"|(?:\\{0,7}[\"'`“„«「])?(?P<bare>[^\s\"'`\\“”»　-鿿가-힯！-～]{1,2000})"
)
# Another field, or markup, that follows a bare value with no blank between.
_NEXT_FIELD = r"[&;,](?:[A-Z]?[a-z]{2}|[A-Z]{2,9}[=_]|[Xx]-)[\w.-]{0,40}(?:=|(?<==))|;User$|</"
_CODE = r"[&*!@$]?[A-Za-z_][\w.:]*+(?:[(\[{<]|\?\.|->)|[(\[{]"
_COMPOSED = r"(?:[A-Za-z][a-z]{3,}[-:/]){2}"  # as the key of a cache or an object is
# "The password is required" says what it is like, not what it is.
_DESCRIBES = (
    r"(?:ed|ing|ect|id|ble|ive|[oa]ry|[ea]nt|ly|al|ous|ful|less|ate|ic|text|ion|lich|oire)$"
)


class Value(NamedTuple):
    span: Span
    text: str
    quoted: bool
    rest: str
    """The start of what follows it on its line."""

    @property
    def shape(self) -> Shape:
        is_code = not self.quoted and compiled(_CODE).match(self.text)
        return Shape.NONE if is_code else shape_of(self.text)


def value_at(text: str, at: int) -> Value | None:
    if not (found := compiled(_VALUE).match(text, at)):
        return None
    quoted = found["bare"] is None
    value, start = (
        found["quoted" if quoted else "bare"],
        found.start("quoted" if quoted else "bare"),
    )
    if not quoted:
        cut = compiled(_NEXT_FIELD).search(value)
        closers = "".join(pair[1] for pair in ("()", "[]", "{}", "<>") if pair[0] not in value)
        value = value[: cut.start() if cut else None].removesuffix("**").rstrip(closers + ".,;:?")
    after = found.end() if quoted else start + len(value)
    rest = text[after : after + 20].partition("\n")[0].rstrip()
    return Value((start, start + len(value)), value, quoted, rest)


def is_secret(value: Value, weight: Weight, *, literal: bool) -> bool:
    """`literal`: here a word stands for itself, and is no variable or part of a sentence."""
    shape, text = value.shape, value.text
    if shape is Shape.RANDOM:
        return weight > Weight.KEY or (len(text) >= 16 and not compiled(_COMPOSED).match(text))
    if shape is Shape.CHOSEN:
        return len(text) >= {Weight.PASSWORD: 4, Weight.KEY: 24}.get(weight, 6)
    if weight >= Weight.ACCOUNT and is_account(text):
        return True
    if shape is Shape.NONE or not literal or weight < Weight.SECRET:
        return False
    if text.isdigit():
        return len(text) >= (4 if weight is Weight.PASSWORD else 12)
    return len(text) >= (4 if weight is Weight.PASSWORD else 8) and _could_be_chosen(text)


def is_account(text: str) -> bool:
    """`user:password` or `user/password`."""
    account = compiled(r"[\w.@-]+[/:](.{8,})").fullmatch(text)
    return bool(account and shape_of(account[1]) is Shape.CHOSEN)


def _could_be_chosen(text: str) -> bool:
    words = words_of(text)
    if compiled(r"(?=.*\d)(?=.*[A-Z])(?=.*[(\[{<])(?![A-Za-z.]{3,}[(\[<])\S+$").match(text):
        return True  # brackets at random, unlike `VARCHAR(255)`
    if not text.isascii() or compiled(r"[/\\|:=()<>\[\]{}]|^[-.]").search(text):
        return False
    if " " in text:
        is_prose = text[0].isupper() or not known.FUNCTION_WORDS.isdisjoint(words)
        return not is_prose and 1 < len(words) < 25 and not names_a_secret(text)
    if len(words) == 1 and text.isalpha():
        describes = words[0] in known.SETTINGS or compiled(_DESCRIBES).search(words[0])
        return not (names_a_secret(text) or describes)
    is_variable = compiled(r"[A-Z\d]*_[A-Z_\d]*$|[a-z]\w*(?:\.\w+)+$").match(text)
    if is_variable or (len(words) == 2 and compiled(_DESCRIBES).search(words[1])):
        return False
    return not names_a_secret(text) or (len(words) > 3 and "." not in text) or words[0] == "super"
