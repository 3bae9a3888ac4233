"""The blocks of a Markdown file, and the text and commands in them."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from mind_tui.language.markdown.rule_wording import CODE, announces, clean, sentences

COLONS = (":", "：")
CODE_BLOCKS = ("fence", "code_block")
LISTS = ("bullet_list", "ordered_list")

_TAG = re.compile(
    r"^<summary>([^<\n]+)</summary>$|^</?(?![\w-]*example|pre|code)[a-z][\w-]{0,40}>$", re.MULTILINE
)


_SHELLS = re.compile(r"\w{0,2}sh|shell\S*|console|terminal|powershell|ps1?|cmd|bat(ch)?")
_UNMARKED = ("", "text", "txt", "plain", "plaintext")
_PROMPT = re.compile(r"(?:\$|PS ?>) +")
_COMMAND = re.compile(
    r"(?:[A-Z_]+=(?:\"[^\"]*+\"|\S*+) +)*+"
    r"(?:[a-z]|[A-Z][a-z]+-|\.{1,2}[/\\]|[~/])[\w./\\:@+-]*+(?<![/:])(?: |$)"
)
_NOT_SHELL = re.compile(r"[{;,(]$|^\S+ +(?:[=←→—│]|- |->|:=)")
_UP_TO_COMMENT = re.compile(r"""(?:[^#"']|(?<=\S)#|"[^"]*+"|'[^']*+'|["'])*+""")
_LONGEST_LINE = 1000


def parse(markdown: str) -> Node:
    """A tag on a line of its own is taken out, or Markdown would not look at what it wraps."""
    markdown = _TAG.sub(lambda tag: f"**{tag[1]}**" if tag[1] else "", markdown)
    return Node(MarkdownIt("commonmark").enable("table").parse(markdown))


def runs(siblings: Iterable[Node]) -> list[list[Node]]:
    """Each block by itself and out of its quotation, but code blocks in a row together."""
    grouped = groupby(_unquoted(siblings), lambda node: None if is_code(node) else node)
    found: list[list[Node]] = []
    for run in (list(run) for _, run in grouped):
        item = found[-1][0].children[-1] if found and found[-1][0].type in LISTS else None
        ending = item.children[-1] if item and item.children else None
        if item and ending and is_code(run[0]) and is_prose(ending) and is_open(ending):
            item.children = [*item.children, *run]  # the item's own, though it is not indented
        else:
            found.append(run)
    return found


def _unquoted(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield from _unquoted(node.children) if node.type == "blockquote" else (node,)


def source(node: Node) -> str:
    return node.children[0].content if node.children else ""


def title(node: Node) -> str:
    return clean(source(node)).rstrip(":： ")


def line(node: Node) -> int:
    return (node.map or (0, 0))[0] + 1


def is_item(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "list_item"


def is_prose(node: Node) -> bool:
    return node.type == "paragraph" and not is_code(node)


def is_code(node: Node) -> bool:
    if node.type != "paragraph" or is_item(node):
        return node.type in CODE_BLOCKS
    return "`" in source(node) and not CODE.sub("", source(node)).strip()


def is_title(paragraph: Node) -> bool:
    raw = source(paragraph).strip().rstrip(":：")
    return bool(re.fullmatch(r"\W{0,3}?(\*\*|__)[^*\n]{1,120}?\1(?: \([^()]{1,40}\))?", raw))


def is_open(paragraph: Node) -> bool:
    """Whether it would lead in to a block after it."""
    text = clean(pieces(paragraph)[-1])
    return text.endswith(COLONS) or is_title(paragraph) or any(map(announces, sentences(text)[-1:]))


def pieces(paragraph: Node) -> list[str]:
    """Plain-text rule files put one rule on each line, with no blank line between."""
    lines = source(paragraph).split("\n")
    is_wrapped = any(
        line.lstrip()[:1].islower() or line.rstrip().endswith(",") for line in lines[1:]
    )
    return ["\n".join(lines)] if is_wrapped or is_item(paragraph) else lines


def flattened(item: Node) -> str:
    """A list item with all that is nested in it, on one line."""
    parts = (
        "; ".join(commands_in(node)) if node.type in CODE_BLOCKS else clean(source(node))
        for node in item.walk()
        if node.type in ("paragraph", *CODE_BLOCKS)
    )
    return " ".join(filter(None, parts))


def commands_in(block: Node) -> list[str]:
    if block.type == "paragraph":
        return CODE.findall(source(block))
    return commands_of(block.content, block.info)


def commands_of(code: str, info: str) -> list[str]:
    """Each in backticks, with its comments. None if the block holds source, a tree or output."""
    return list(_commented(_shell_lines(code, info)))


def commented_groups(code: str, info: str) -> Iterator[tuple[str, list[str]]]:
    """Each comment in the block, with the commands that it stands above or beside."""
    for is_filled, run in groupby(_shell_lines(code, info), bool):
        lines = list(run)
        if is_filled and lines[0].startswith("#"):
            yield lines[0].lstrip("# "), list(_commented(lines[1:]))
        elif is_filled:
            for command, comment in map(_split, lines):
                yield comment, [_quoted(command)] * bool(command)


def _shell_lines(code: str, info: str) -> list[str]:
    language = info.lower().partition(" ")[0]
    lines = [line.strip() for line in code.replace("\\\n", " ").split("\n")]
    if any(len(line) > _LONGEST_LINE for line in lines):
        return []
    if any(map(_PROMPT.match, lines)):  # the lines without a prompt are output
        lines = [line for line in lines if _PROMPT.match(line) or line[:1] in ("", "#")]
        return [line[found.end() :] if (found := _PROMPT.match(line)) else line for line in lines]
    said = [_split(line)[0] for line in lines if line and not line.startswith("#")]
    is_shell = _SHELLS.fullmatch(language) or (
        language in _UNMARKED
        and all(_COMMAND.match(line) and not _NOT_SHELL.search(line) for line in said)
    )
    return [line for line in lines if not line.startswith("#!")] if is_shell else []


def _commented(lines: list[str]) -> Iterator[str]:
    comments: list[str] = []
    for command, comment in map(_split, filter(None, lines)):
        comments += [comment] * bool(comment)
        if command:
            yield _quoted(command) + f" ({'; '.join(comments)})" * bool(comments)
            comments = []


def _split(line: str) -> tuple[str, str]:
    found = _UP_TO_COMMENT.match(line)
    at = found.end() if found else len(line)
    return line[:at].strip(), line[at:].lstrip("# ")


def _quoted(command: str) -> str:
    spaced = command if {*"\"'"} & {*command} else " ".join(command.split())
    return f"`` {spaced} ``" if "`" in spaced else f"`{spaced}`"
