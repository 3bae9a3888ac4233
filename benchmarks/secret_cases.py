"""The two corpora for redaction, with a made-up secret put into each form."""

import base64
import random
import string
import tomllib
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).parent / "data"
FILLINGS = 5
PIECE = 6
"""A secret counts as gone only if no run of this many of its characters is left."""

_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "hex": "0123456789abcdef",
    "alnum": _ALNUM,
    "upper": string.ascii_uppercase + string.digits,
    "lower": string.ascii_lowercase + string.digits,
    "digits": string.digits,
    "base64": _ALNUM + "+/",
    "urlsafe": _ALNUM + "-_",
}
_WORDS = """anchor badger biscuit cactus dolphin dragon falcon garden harbor hunter juniper kitten
lantern letmein marmalade monkey nebula octopus pepper pumpkin quartz rainbow saffron shadow
summer sunshine swordfish thunder trumpet velvet walrus winter""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Planted:
    kind: str
    form: str
    text: str
    secret: str

    def is_gone_from(self, text: str) -> bool:
        starts = range(max(len(self.secret) - PIECE, 0) + 1)
        pieces = (self.secret[at : at + PIECE] for at in starts)
        return not any(piece in text and piece not in self.form for piece in pieces)


def ordinary(part: str) -> list[tuple[str, str]]:
    return [(kind, case["text"]) for kind, case in _cases(f"ordinary-{part}")]


def planted(part: str) -> Iterator[Planted]:
    for kind, case in _cases(f"secrets-{part}"):
        chance = random.Random(case["text"])
        before, after = case["text"].split("§")
        for _ in range(FILLINGS):
            secret = _made_up(case["value"], chance)
            lines = secret.replace("\n", "\n" + before.rpartition("\n")[2])
            yield Planted(kind, case["text"], before + lines + after, secret)


def _cases(name: str) -> Iterator[tuple[str, dict[str, str]]]:
    kinds = tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))
    return ((kind, case) for kind, cases in kinds.items() for case in cases)


def _made_up(sort: str, chance: random.Random) -> str:
    def drawn(alphabet: str, length: int) -> str:
        return "".join(chance.choices(_ALPHABETS[alphabet], k=length))

    word, other = chance.sample(_WORDS, 2)
    number, mark = chance.choice((7, 22, 99, 123, 1987, 2024)), chance.choice("!@#$%&*_-.")
    leet = word.translate(str.maketrans("oeai", "0341"))
    plain = [f"{word}{number}", f"{word.title()}{other.title()}{number}", f"{leet.title()}{number}"]
    plain.append(drawn("alnum", 11) + drawn("digits", 1))
    match sort.split(":"):
        case ["word"]:
            return word
        case ["phrase"]:
            return " ".join(chance.sample(_WORDS, 4))
        case ["plain"]:
            return chance.choice(plain)
        case ["password"]:
            marked = [f"{word.title()}{number}!", f"{leet.title()}{mark}{number}"]
            marked += [f"{word}{mark}{other.title()}{number}", plain[3] + mark + drawn("alnum", 4)]
            return chance.choice(plain + marked)
        case ["uuid"]:
            return str(uuid.UUID(int=chance.getrandbits(128), version=4))
        case ["jwt"]:
            parts = ('{"alg":"HS256","typ":"JWT"}', f'{{"sub":"{drawn("hex", 24)}"}}')
            encoded = (base64.urlsafe_b64encode(p.encode()).decode().rstrip("=") for p in parts)
            return ".".join((*encoded, drawn("urlsafe", 43)))
        case ["pem", lines]:
            return "\n".join(drawn("base64", 64) for _ in range(int(lines)))
        case [alphabet, length]:
            return drawn(alphabet, int(length))
    raise ValueError(f"No such sort of secret: {sort}")
