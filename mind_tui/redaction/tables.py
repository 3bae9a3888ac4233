"""Values under a label: in a column of CSV, Markdown or a program's output, or nested in a map."""

from collections.abc import Iterable, Iterator

from mind_tui.redaction import vocabulary as known
from mind_tui.redaction.labels import Label, Weight, weigh
from mind_tui.redaction.scanning import Span, compiled, line_before, words_of
from mind_tui.redaction.values import Value, is_secret, value_at

_WIDEST = 400
_CELLS = {
    "</t": r"(?<=>)[^<>]*+(?=</t[dh]>)",
    "|": r"[^|]+|(?<=\|)(?=\|)",
    "│": r"[^│]+",
    "\t": r"(?<![^\t])[^\t]*",
    ",": r"(?<![^,])(?:\"[^\"]*\"|[^,]*)",
    ";": r"(?<![^;])[^;]*",
    "  ": r"\S+(?: \S+)*",
}
_OPENING = r"[\"']?(?::(?=\r?\n)| ?[:=] ?\{)"
_MANIFEST = r"(?s)(?:(?!\nkind:).){0,600}?\n(?:data|stringData):"
_ENTRY = r",?(?:\r?\n(?P<indent>[ \t]{0,40})| ?)[\"']?(?P<name>[\w./-]{1,80})[\"']? {0,20}[:=] ?"
_PADDING = " \r\"'`*\ufeff"


def columns(text: str, labels: Iterable[Label]) -> Iterator[Span]:
    done = 0
    for label in labels:
        end = text.find("\n", label.end, label.end + _WIDEST)
        if label.start < done or end < 0:
            continue
        header, done = line_before(text, end, 2 * _WIDEST).replace("||", "|"), end
        divider = next((each for each in _CELLS if each in header.strip()), None)
        if not divider or compiled(r"[=:{.]|\d\d").search(header):
            continue
        names = [cell.text for cell in _cells(header, 0, divider)]
        if len(names) < 2 or any(name.count(" ") > 3 for name in names):
            continue
        weights = [_weight(name, header) for name in names]
        has_accounts = not {"user", "username", "login", "account"}.isdisjoint(words_of(header))
        while any(weights) and (row := compiled(r"\n([^\n]+)").match(text, done)):
            cells = _cells(row[1], row.start(1), divider)
            if len(cells) > len(names) and cells[0].text.isdigit():  # a row's number
                del cells[0]
            if len(cells) == len(names):
                for cell, name, weight in zip(cells, names, weights, strict=True):
                    is_plain = has_accounts or cell.text.isdigit() or name.endswith("phrase")
                    literal = is_plain and weight is Weight.PASSWORD
                    if weight and is_secret(cell, weight, literal=literal):
                        yield cell.span
            elif any(map(str.isalnum, row[1])):  # not a rule between rows
                break
            done = row.end()


def nested(text: str, labels: Iterable[Label]) -> Iterator[Span]:
    done = 0
    for label in labels:
        is_manifest = text.endswith("kind: ", 0, label.start) and label.name == "Secret"
        opening = compiled(_MANIFEST if is_manifest else _OPENING).match(text, label.end)
        if label.start < done or label.weight is Weight.KEY or not opening:
            continue
        line = line_before(text, opening.end(), _WIDEST)
        indent, done = len(line) - len(line.lstrip()), opening.end()
        while (entry := compiled(_ENTRY).match(text, done)) and (
            entry["indent"] is None or len(entry["indent"]) > indent
        ):
            if not (value := value_at(text, entry.end())):
                break
            done, words = value.span[1] + value.quoted, words_of(entry["name"])
            weight = Weight.PASSWORD if is_manifest else label.weight
            is_a_fact = not (is_manifest or known.PUBLIC.isdisjoint(words[-1:]))
            if not is_a_fact and is_secret(value, weight, literal=is_manifest):
                yield value.span


def _weight(name: str, header: str) -> Weight:
    lower = name.lower()
    if lower == "value":  # of the secret that another column names
        return Weight.KEY if compiled("(?i)secret|key ?name").search(header) else Weight.NONE
    if name == "PIN" or any(phrase in lower for phrase in known.PASSWORD_PHRASES):
        return Weight.PASSWORD
    return Weight.NONE if lower in ("login", "key") else weigh(name)


def _cells(line: str, offset: int, divider: str) -> list[Value]:
    pattern = _CELLS[divider]
    if divider == "  " and len(compiled(pattern).findall(line)) < 3:
        pattern = r"\S+"  # a narrow table may have a single blank between two cells
    cells = []
    for found in compiled(pattern).finditer(line.rstrip("\r")):
        text = found[0].strip(_PADDING)
        start = offset + found.start() + found[0].find(text)
        cells.append(Value((start, start + len(text)), text, False, ""))
    return cells
