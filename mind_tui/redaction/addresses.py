"""Credentials in URLs, connection strings and cookies."""

from collections.abc import Iterator

from mind_tui.redaction.labels import names_a_secret
from mind_tui.redaction.scanning import Span, compiled, line_before, places
from mind_tui.redaction.shapes import Shape, shape_of

_REACH = 400
# The last `@` of a word comes before the host: users and passwords may hold one too.
_HOST = r"@(?=[\w\[$/({<])(?![^\s@/?\"',]{0,200}@)(?!sha256:)"
_ACCOUNT = r"://(?P<user>[^\s/:'\"]*+)(?::(?!\d+[/?#,])(?P<password>[^\s'\"]+))?$"
_BARE_ACCOUNT = r"(?<![^\s'\"=(`])(?!mailto|sip|npm)[\w.-]++:(?P<password>[^\s'\"/:]++)$"
_ORACLE = (
    r"(?i)(?>.*?(?:sqlplus|oracle|[ei][xm]pdp|rman|conn(?:ect)? )).*?\w/(?P<password>[^\s/]++)$"
)
_PGPASS = r":(?:\d{4,5}|\*):[\w*-]{1,60}+:[\w*.@-]{1,60}+:(\S{4,100}+)(?!.)"
# Whoever knows such an address may use it, so its random part is the credential.
_CAPABILITY = r"hook|/bot|/v\d/[^/]*$|token|key|secret|reset|invite|verify|magic|ping"


def credentials(text: str, lower: str) -> Iterator[Span]:
    if "@" in text:
        for host in compiled(_HOST).finditer(text):
            yield from _account(text, host.start())
    if "://" in text:
        for url in compiled(r"://([^\s\"'`<>?#)]++)").finditer(text):
            yield from _capability(url[1], url.start(1))
    if text.count(":") >= 4:
        found = compiled(_PGPASS).finditer(text)
        yield from (line.span(1) for line in found if shape_of(line[1]) >= Shape.WORD)
    yield from _cookies(text, lower)


def _account(text: str, at: int) -> Iterator[Span]:
    line = line_before(text, at, _REACH)
    word = line.rpartition(" ")[2]
    if ":" not in word and "/" not in word:
        return
    scheme = word.rfind("://")
    if scheme >= 0:
        found, least = compiled(_ACCOUNT).match(line, len(line) - len(word) + scheme), Shape.NAME
        if found and shape_of(user := found["user"]) is Shape.RANDOM and "@" not in user:
            yield at - len(line) + found.start("user"), at - len(line) + found.end("user")
    elif found := compiled(_ORACLE).match(line):
        least = Shape.WORD
    else:
        found = compiled(_BARE_ACCOUNT).search(line, len(line) - len(word))
        least = Shape.NAME if text.startswith(("@tcp(", "@unix(", "@/"), at) else Shape.CHOSEN
    if found and (password := found["password"]):
        shape = shape_of(password)
        if shape >= Shape.CHOSEN or (shape >= least and not names_a_secret(password)):
            yield at - len(password), at


def _capability(url: str, offset: int) -> Iterator[Span]:
    if compiled(_CAPABILITY).search(url[:_REACH]) and "github.com" not in url:
        for part in compiled(r"(?<=[/:])[\w-]{20,}+(?![.@])").finditer(url):
            if shape_of(part[0]) is Shape.RANDOM:
                yield offset + part.start(), offset + part.end()


def _cookies(text: str, lower: str) -> Iterator[Span]:
    done = 0
    for at in sorted((*places(lower, "cookie"), *places(text, " -b "))):
        jar = at >= done and compiled(
            r"(?i)(?:cookies?\W{1,6}| -b \W?)([\w.-]{1,80}=[^\n'\"]*)"
        ).match(text, at)
        if jar:
            done = jar.end()
            for cookie in compiled(r"=([^\s;\\]{8,})").finditer(text, jar.start(1), done):
                if shape_of(cookie[1]) >= Shape.CHOSEN:
                    yield cookie.span(1)
