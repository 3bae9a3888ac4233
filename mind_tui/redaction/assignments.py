"""A value that is tied to its label: `NAME=…`, `"name": "…"`, `--flag …`, `<name>…`, "is …"."""

import re

from mind_tui.redaction.labels import Label, Weight
from mind_tui.redaction.scanning import Span, compiled, line_before
from mind_tui.redaction.values import Value, is_account, is_secret, value_at

_QUOTE = r"\\{0,7}[\"'`]"
# A type, a prompt's default or its subject may come before the sign.
_ASIDE = (
    r": ?[&A-Za-z][\w\[\]?]{1,20}(?= ?= )| string(?= =)| ?\[[^\]\n]{0,30}\]| for '[^'\n]{1,80}'"
)
_SIGN = (
    r"[ \t]{0,40}(?::=|\?=|=>|=(?!=)|[=!]==?(?= ?[\"'])|:-?(?!:)|：|>(?=[^<\n]{1,200}</))"
    r"(?:\*\*(?= ))?[ \t]{0,40}"
)
_BELOW = r"(?:[|>]-?|\()?\r?\n[ \t]{1,40}(?:- )?(?=\S{1,2000}(?<!:)\r?(?:\n|$))"
_PAIR = rf",?\s{{0,40}}(?:{_QUOTE})?[Vv]alue(?:{_QUOTE})? ?[:=] ?|</\w{{1,9}}>\s{{0,40}}<value>"
_CALL = r"(?:, ?(?:default ?= ?)?|\(|\.\w{3,12}\(| (?:\|\||\?\?|or) )(?=[\"'])"
_VERB = (
    r"(?: (?:for|of|to|on|in) [^\n,;:=]{1,50}?)?"
    r" (?:(?:is|was)(?: set to| now| still| just| [a-z]{3,9}ly)?|to|should be|will be|lautet)"
    r":? {1,9}|'s {1,9}"
    r"| for [\w@ .-]{1,50}?(?:: | = )| ?[是为は] ?"
    r"|(?: \w{1,20}){0,4} ?(?: is| é| es| ist| est| è|:) (?=[\"'«„“])"
)
# `${NAME:-`, a string's prefix, or the bracket that a printed map puts around a value.
_OPENER = (
    r"\$\{\w{1,60}:?[-=]|base64:|[bru@](?=[\"'])|[\[{](?=[^\s\"'{]{6,200}[\]}])(?![a-zA-Z_.]*[\]}])"
)
_TIE = (
    rf"(?:{_QUOTE}[\])]?|\*\*)?(?:(?:{_ASIDE})?(?P<sign>{_SIGN})(?:{_BELOW})?|(?P<pair>{_PAIR})"
    rf"|(?P<call>{_CALL})|(?P<verb>{_VERB})|(?P<cell> {{0,40}}[|│] {{0,40}})|[ \t]{{1,40}})"
    rf"(?:{_OPENER})?(?P<scheme>[\"']?(?i:bearer|basic|token|bot|apikey|digest) (?=\S))?"
)
# A call that names a setting and then gives its value or default: `getenv("DB_PASSWORD", "…")`.
_SETTING_CALL = r"(?i)(?:define|env|get|fetch|config|(?:set|put)\w{0,30})\( ?\\?[\"']$"
_GETTER = r"(?i)(?<![a-z])(?:get|read|fetch|find|load|ask|prompt|delete)"
# In a shell, brackets are part of the value, unless it reads like `KEY=os.getenv("…")`.
_COMPUTED = r"[(\[{]|[A-Za-z_.]+[(\[]$|[a-z_.]+[(\[][\w.]*[)\]]$"
_PHRASE = r"[a-z]+(?: [a-z]+){2,24}(?=\.?\r?(?:\n|$))"


def assigned(text: str, label: Label) -> list[Span]:
    tie = compiled(_TIE).match(text, label.end)
    if not tie or not (value := value_at(text, tie.end())):
        return []
    name, weight = label.name.lower(), label.weight
    if name.endswith(("phrase", "mnemonic")) and (tie["sign"] or tie["verb"]):
        phrase = compiled(_PHRASE).match(text, tie.end())
        value = Value(phrase.span(), phrase[0], True, "") if phrase else value
    if tie["sign"] == "=" and label.name.isupper() and not value.quoted:
        value = value._replace(quoted=not compiled(_COMPUTED).match(value.text))
    is_abbreviation = name in ("pwd", "pass", "pw") and (tie["sign"] == "=" or value.quoted)
    is_given = tie["sign"] or " is " in (tie["verb"] or "")  # unlike "pass to `run`"
    if (is_abbreviation and is_given) or (name.endswith("pin") and value.text.isdigit()):
        weight = Weight.PASSWORD
    literal = _is_literal(tie, label, value, line_before(text, label.start, 60))
    if literal is None:
        return [value.span] if is_account(value.text) else []
    return [value.span] if is_secret(value, weight, literal=literal) else []


def _is_literal(tie: re.Match[str], label: Label, value: Value, before: str) -> bool | None:
    """Whether a plain word in this place would be the secret. None: the two are not tied."""
    is_flag, is_password = label.name.startswith("-"), label.weight is Weight.PASSWORD
    if tie["pair"] or (tie["scheme"] and label.name.lower() != "bearer"):
        return True
    if tie["sign"]:
        return value.quoted or is_flag or _is_data(label, tie["sign"], value)
    if tie["call"]:
        if tie["call"] == "(":  # what a getter is given names the secret
            return not compiled(_GETTER).search(label.name)
        return tie["call"][0] != "," or bool(compiled(_SETTING_CALL).search(before))
    if tie["verb"]:
        # Whether a word describes the password or is it can be told in English alone.
        is_english = compiled("(?i)pas|pw").search(label.name) or tie["verb"].strip() != "is"
        return value.quoted or bool(is_password and is_english and _ends_a_clause(value))
    if tie["cell"]:
        is_pair = value.rest in (" |", " │") and before.strip(" *`") in ("|", "│")
        return is_pair if before.startswith(("|", "│")) else None
    # Only blanks come between, as after a flag, in a Dockerfile or in a .netrc.
    if is_flag or before.endswith(("ENV ", "-x ", "-gx ", "setx ")) or " login " in before:
        return not value.text.startswith("-") or None
    is_setting = "_" in label.name and not before.strip() and not value.rest
    is_string = value.quoted and tie.string[tie.end()] != "`"
    is_number = len(value.text) >= 6 and value.text.isdigit()
    return (is_password and (is_setting or is_string or is_number)) or None


def _is_data(label: Label, sign: str, value: Value) -> bool:
    """Whether a bare word is the value itself, as in a shell or in YAML, and no variable."""
    if sign == ">":
        return True
    is_variable = compiled(r"[a-z_]\w*[_A-Z]\D*$|[A-Z][a-z]+[A-Z][a-z]+$").match(value.text)
    if is_variable or value.rest.startswith((",", ")")) or value.rest == ";":
        return False
    if label.weight is not Weight.PASSWORD and label.name.isalpha() and value.text.islower():
        return sign == "="  # "Access token: short-lived"
    return sign == "=" or not value.rest or _ends_a_clause(value)


def _ends_a_clause(value: Value) -> bool:
    follows = compiled(r"$|[.,;!]| (?:and|for|so|on|but|if|please|#)\b").match(value.rest)
    return bool(follows) and len(value.text) >= 6 and "_" not in value.text
