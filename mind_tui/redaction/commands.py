"""Secrets that only their position in a command gives away: `-p …`, `-u user:…`, `echo … |`."""

from collections.abc import Iterator

from mind_tui.redaction.labels import Weight
from mind_tui.redaction.scanning import Span, compiled, line_before, places
from mind_tui.redaction.shapes import Shape, shape_of
from mind_tui.redaction.values import Value, is_secret, value_at

_FLAG = (
    r"-(?<![^\s`]-)(?:(?:-user|-proxy-user|-auth|-body|pw)[ =]|[a-zA-Z]{0,3}u |[pPuU] ?"
    r"|[awWkbAXN] )|/(?<= /)p:"
)
_OF_ANY_PROGRAM = ("p", "P", "pw", "a", "w", "W", "k")
_PASSWORD_FLAGS = (*_OF_ANY_PROGRAM, "b", "body", "A", "X", "N")
_SIGNS_IN = r"\s(?:-[uUhHSD]|/u:|--user|--host)|login|keychain|\w@\w"
# Where the flag is known to take a password, so that even a plain word is one.
_TAKES_A_PASSWORD = "|".join(
    f"(?>.*?(?:{program})).* (?:{flag})$"
    for program, flag in (
        (r"mysql|mariadb|7z|rar\b", "-p"),
        ("login|sshpass|mongo", "-p "),
        ("redis-cli", "-a "),
        ("sqlcmd|bcp|zip|mosquitto|ipmitool", "-P ?"),
        ("ldap|-password", "-w "),
        ("openssl", "-k "),
        ("ssh-keygen", "-[NP] "),
        ("snmp", "-[AX] "),
        ("secret set", "-b |--body[ =]"),
        ("", "-pw "),
    )
)
_FETCHES = r"://|curl|http|smb"
_READS_ONE = r"stdin|--with-token|-fd|secrets? (?:set|put|create|vers)|sudo -S|passw|login|kinit"
_PIPED = (
    r"(?:echo|printf) (?:-[ne] |['\"]?%s(?:\\n)?['\"]? )?"
    rf"(?=[^\n|]{{1,400}}+\|[^\n|;&]{{0,200}}?(?:{_READS_ONE}))"
)
_ENDS = r"\n|; |&&| \| "
_REACH = 400


def arguments(text: str) -> Iterator[Span]:
    if " -" in text or " /p:" in text:
        for flag in compiled(_FLAG).finditer(text):
            if value := value_at(text, flag.end()):
                yield from _of_flag(text, flag[0], flag.end(), value)
    for at in _inputs(text):
        value = value_at(text, at)
        if value and is_secret(value := _after_user(value, ":"), Weight.PASSWORD, literal=True):
            yield value.span


def _inputs(text: str) -> Iterator[int]:
    """Where the input starts of a program that reads a secret."""
    if "|" in text and ("echo " in text or "printf " in text):
        yield from (piped.end() for piped in compiled(_PIPED).finditer(text))
    for at in places(text, " <<< "):
        if compiled(_READS_ONE).search(line_before(text, at, _REACH)):
            yield at + len(" <<< ")


def _of_flag(text: str, flag: str, at: int, value: Value) -> Iterator[Span]:
    before = compiled(_ENDS).split(_joined(text[max(at - _REACH, 0) : at]))[-1]
    command = before + compiled(_ENDS).split(_joined(text[at : at + _REACH]))[0]
    name = flag.strip("-=/: ")
    if name.endswith(("u", "U", "user", "auth", "a")):
        yield from _of_account(value, command)
    if name in _PASSWORD_FLAGS and _is_password(name, value, before, command):
        yield value.span


def _of_account(value: Value, command: str) -> Iterator[Span]:
    """`user:password`, or a key in the user's place."""
    if not (user := compiled(r"(?![+%])([^\s:%,]*+)[:%,]").match(value.text + value.rest)):
        return
    has_password = user.end() < len(value.text)
    if shape_of(user[1]) >= (Shape.RANDOM if has_password else Shape.CHOSEN):
        yield value.span[0], value.span[0] + len(user[1])
    password, literal = _after_user(value, "[:%,]"), bool(compiled(_FETCHES).search(command))
    if has_password and is_secret(password, Weight.PASSWORD, literal=literal):
        yield password.span


def _is_password(flag: str, value: Value, before: str, command: str) -> bool:
    if compiled(_TAKES_A_PASSWORD).match(before):
        is_any_text = flag in ("b", "body") and value.quoted and value.shape > Shape.NONE
        return is_any_text or is_secret(value, Weight.PASSWORD, literal=True)
    if flag not in _OF_ANY_PROGRAM or not is_secret(value, Weight.ACCOUNT, literal=False):
        return False
    if flag == "k" and value.shape is Shape.RANDOM:
        return True
    is_marked = not (value.text.isalnum() and value.text.islower()) and "=" not in value.text
    return (is_marked or flag in ("p", "P")) and bool(compiled(_SIGNS_IN).search(command))


def _joined(lines: str) -> str:
    return compiled(r"\\\r?\n").sub(" ", lines)


def _after_user(value: Value, divider: str) -> Value:
    """The password of `user:password`."""
    password = compiled(divider).split(value.text, maxsplit=1)[-1]
    end = value.span[1]
    return Value((end - len(password), end), password, True, value.rest)
