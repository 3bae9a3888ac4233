"""The failures that a belief explains, and the occasions that a skill's trigger names.

A trigger is only ever compared with what really ran and what that printed. So a phrase that is
wrongly taken for a command or a message does no harm: nothing matches it.
"""

import errno
import re
from collections.abc import Iterator

from mind_tui.domain.triggers import Trigger, TriggerKind
from mind_tui.language.cues import reads_as
from mind_tui.shell import commands
from mind_tui.shell.programs import TASK_RUNNERS, Purpose

_LONGEST_TEXT = 4000
_FIRST_MARK = 0xE000
_Q = "[\ue000-\uf8ff]"
"""What stands for a quotation while the words around it are read."""
_QS = rf"{_Q}(?:(?:,|,? or|,? and) {_Q}){{0,9}}"
_ERRNO = "|".join(sorted({*errno.errorcode.values(), "ENOTFOUND", "ERESOLVE", "ELIFECYCLE"}))
_ERROR_NAME = rf"[A-Z]\w{{1,40}}(?:Error|Exception)|{_ERRNO}|ERR_\w{{2,40}}|[A-Z]{{1,4}}\d{{3,5}}"
_QUOTATION = re.compile(
    r"`([^`\n]{1,300})`|\"([^\"\n]{1,300})\"|[“«「]([^“«「”»」\n]{1,300})[”»」]"
    rf"|(?<!\w)'([^'\n]{{2,300}})'(?!\w)|(?<![\w/.-])({_ERROR_NAME})(?![\w/-]|\.\w)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?]) |[;。]")

_FAILS = (
    r"fail(?:s|ed|ing)?|crash(?:es|ed)?|dies|breaks|aborts|errors(?: out)?|(?:is|are) (?:flaky|red)"
)
_SAYS = r"reports?|says|prints|shows|complains|throws|raises|gives|exits|stops|hangs|warns"
_VERB = re.compile(rf"(?<![\w-])(?:(?P<fails>{_FAILS})|{_SAYS})\b", re.I)
_INTRODUCED = re.compile(
    rf"\b(?:{_FAILS}|{_SAYS}|error|failure|you (?:see|get|hit)|seeing|getting)"
    r"(?::| (?:with|on|an?|the|error|message|like|that|about|of|because|due to|saying)\b){0,5}"
    rf" \(?({_QS})",
    re.I,
)
_EXPLAINED = re.compile(
    rf"({_QS})(?: (?:from|in|during) \S{{1,40}})?(?: (?:usually|just|always))? "
    r"(?:errors?|failures?|means?|appears|occurs|happens|shows up|comes from"
    r"|is (?:caused|raised|thrown|printed))\b"
)
_UNQUOTED = re.compile(
    r" with (?:an? |the )?(?!errors?\b)(\w[^,:.—(\ue000-\uf8ff]{2,120}?)(?: errors?)?"
    r"(?= then | - | ?[,:.—(]|$)"
)
_UNQUALIFIED = re.compile(r"(?: with (?:an )?errors?)?(?: ?[,:.—]| then | or | - |$)")
_BARE_CONDITION = re.compile(
    rf"(?:(?:use )?(?:if|when|on|for) {_Q}(?:[,:.]|$)|{_Q} ?(?::|→|->|—))", re.I
)
_PRESCRIBED = re.compile(
    r"\b(?:run|use|raise|throw|return|log|catch|add|print|say|call|set|write|show)(?: \w+)? $", re.I
)
_QUOTED_SUBJECT = re.compile(
    rf"({_QS})(?: (?:command|step|script|task|job|target|test|sometimes|often|ever|still|always"
    r"|occasionally|starts|keeps|will|may|can|is)){0,3} $"
)
_CLAUSE_START = re.compile(
    r"[,:(]|\b(?:if|when|whenever|after|because|or|and|otherwise|else|running|the|an?|any|your)\b",
    re.I,
)
_CODE = re.compile(r"\w+[.(][^\s/]*")
_WITHOUT = re.compile(rf"without ({_Q}),? it $", re.I)
_JOBS = {
    "test": r"(?:unit |integration |e2e )?(?:tests?|specs?)(?: suite)?",
    "lint": r"lint(?:er|ers|ing)?|type ?check(?:er|ing)?",
    "build": r"builds?|compil(?:er|ation)",
}
_JOB = "|".join(f"(?P<{job}>{names})" for job, names in _JOBS.items())

_LINT_RULE = re.compile(r"\b(meets )?the ((?:\w{1,30} )?\S{1,60}) (?:lint )?rule\b")
_ABSENT = re.compile(
    rf"(?P<folder>{_Q}) has no (?P<names>{_QS})|[Tt]here(?: is|'s) no (?P<paths>{_QS})"
    rf"|(?P<path>{_Q}) (?:does not|doesn't|no longer) exist"
)
_ASTRAY = "shell stays in a subfolder"

_EXCEPTION = re.compile(
    r"\b(?:(?:do not|don't|never) (?:use|trigger|apply)|not (?:for|when|after)|unless|except"
    r"|instead of|rather than)\b",
    re.I,
)
_OCCASION = re.compile(r"\b(?=(?:when|whenever|after|before|if|while|once) )", re.I)
_BEFORE_ANY_FINISH = re.compile(
    r"before finishing (?:a|any) task(?: here| in this project)?\W*", re.I
)
_AFTER_CHANGE = re.compile(r"(?:after|once) .*?\b(?:chang|edit|modif|updat|add|writ|creat)", re.I)
_WORD = re.compile(rf"{_Q}|[\w.*/@:{{}}\[\]-]++(?:,[\w.*/}}-]++)*+")
_PATH = re.compile(r"(?!\w+://)(?:[^\s/]*+/\S*|\S*\.[A-Za-z{][\w,}]*|[A-Z]\w*file)")


class _MaskedText:
    """A text with a mark in the place of each quotation, so that its punctuation ends nothing."""

    def __init__(self, text: str) -> None:
        self._quotations: list[str] = []
        plain = " ".join(re.sub(_Q, " ", text[:_LONGEST_TEXT]).split())
        self.masked = _QUOTATION.sub(self._mark, plain)
        self.sentences = [each.strip() for each in _SENTENCE_END.split(self.masked)]

    def quoted(self, part: str) -> list[str]:
        return [self.plain(mark) for mark in re.findall(_Q, part)]

    def plain(self, part: str) -> str:
        return re.sub(_Q, lambda mark: self._quotations[ord(mark[0]) - _FIRST_MARK], part)

    def _mark(self, found: re.Match[str]) -> str:
        self._quotations.append(found[found.lastindex or 0])
        return chr(_FIRST_MARK + len(self._quotations) - 1)


def failures_in(text: str) -> list[Trigger]:
    """What a pitfall says goes wrong, as in "If pytest fails with `address in use`, …"."""
    prose = _MaskedText(text)
    named = _LINT_RULE.findall(prose.masked)
    found = [Trigger(TriggerKind.LINT_RULE, message=prose.plain(rule)) for _, rule in named]
    if any(meets for meets, _ in named):
        return found  # the messages that it quotes are examples of the rule
    if _ASTRAY in text:
        found.append(Trigger(TriggerKind.ASTRAY))
    for absent in _ABSENT.finditer(prose.masked):
        folder = prose.plain(absent["folder"] or "")
        names = prose.quoted(absent["names"] or absent["paths"] or absent["path"])
        paths = tuple(f"{folder}/{name}".lstrip("/").replace("//", "/") for name in names)
        found.append(Trigger(TriggerKind.MISSING, paths))
    earlier = ""
    for sentence in prose.sentences:
        found += _failures(prose, sentence, earlier)
        earlier = sentence
    return list(dict.fromkeys(found))


def occasions_in(trigger: str) -> list[Trigger]:
    """The commands, failures and paths of a skill's `description`.

    Those after "when", "after" and the like count; the others only if there are none of those.
    """
    prose = _MaskedText(trigger)
    sentences = [_EXCEPTION.split(sentence)[0] for sentence in prose.sentences]
    clauses = []
    for sentence in sentences:
        lead, *rest = _OCCASION.split(sentence)
        clauses += [re.split(r": | — " if lead else r"[:,] | — ", each)[0] for each in rest]
    failures = [each for sentence in sentences for each in _failures(prose, sentence.strip(), "")]
    found = failures + [each for clause in clauses for each in _occasions(prose, clause)]
    found = found or [each for sentence in sentences for each in _occasions(prose, sentence)]
    return list(dict.fromkeys(found))


def _failures(prose: _MaskedText, sentence: str, earlier: str) -> Iterator[Trigger]:
    verb = _VERB.search(sentence)
    subjects = list(_subjects(prose, sentence[: verb.start()], earlier)) if verb else []
    named = {subject.command for subject in subjects}
    messages = [each for each in _messages(prose, sentence) if each not in named]
    if verb and not messages and (unquoted := _UNQUOTED.match(sentence, verb.end())):
        messages = [unquoted[1]]
    if messages:
        # "The migration" is no command, and must not keep the message from being heard.
        set_off = [each for each in prose.quoted(earlier + sentence) if not _CODE.fullmatch(each)]
        known = [each for each in subjects if each.command in set_off or _is_command(each.command)]
        for subject in known or [Trigger(TriggerKind.FAILURE)]:
            yield from (subject._replace(message=message) for message in messages)
    elif verb and verb["fails"] and _UNQUALIFIED.match(sentence, verb.end()):
        yield from subjects


def _messages(prose: _MaskedText, sentence: str) -> list[str]:
    told = (*_INTRODUCED.findall(sentence), *_EXPLAINED.findall(sentence))
    if found := [message for each in told for message in prose.quoted(each)]:
        return found
    # In any language, the condition comes first and the remedy after the comma.
    condition = re.split("[,:，、]", sentence)[0]
    for mark in re.finditer(_Q, condition):
        quoted, before = prose.plain(mark[0]), condition[max(0, mark.start() - 40) : mark.start()]
        is_prose = len(quoted.split()) > 2 and not ({*"{}=|"} & {*quoted} or _is_command(quoted))
        if (is_prose or re.fullmatch(_ERROR_NAME, quoted)) and not _PRESCRIBED.search(before):
            found.append(quoted)
    tells_of_failure = found and (_BARE_CONDITION.match(sentence) or reads_as("failing", condition))
    return found if tells_of_failure else []


def _subjects(prose: _MaskedText, before: str, earlier: str) -> Iterator[Trigger]:
    """What is said to fail, from the words before the verb and the sentence before those."""
    failure = Trigger(TriggerKind.FAILURE)
    words = _CLAUSE_START.split(before)[-1].strip()
    if quoted := _QUOTED_SUBJECT.search(before):
        yield from (failure._replace(command=each) for each in prose.quoted(quoted[1]))
    elif (lacking := _WITHOUT.search(before)) and (advised := prose.quoted(earlier)):
        if step := commands.main_step(advised[-1]):
            yield failure._replace(command=step.key, without=prose.plain(lacking[1]))
    elif words.lower() in ("it", "that", "this"):
        yield from (failure._replace(command=each) for each in prose.quoted(earlier + before)[-1:])
    elif job := re.fullmatch(_JOB, words, re.I):
        yield failure._replace(job=job.lastgroup or "")
    elif 0 < len(words.split()) <= 4:
        yield failure._replace(command=prose.plain(words[0].lower() + words[1:]))


def _is_command(words: str) -> bool:
    """It starts with a well-known program."""
    step = commands.main_step(words)
    return step is not None and (step.program in TASK_RUNNERS or _is_tool(step))


def _is_tool(step: commands.Step) -> bool:
    """Most programs that look or edit have names which are words too: file, sort, touch."""
    return step.purpose.verifies or step.purpose in (Purpose.FORMAT, Purpose.VCS)


def _occasions(prose: _MaskedText, clause: str) -> Iterator[Trigger]:
    if _BEFORE_ANY_FINISH.fullmatch(clause):  # at the finish itself it would come too late
        yield Trigger(TriggerKind.EDIT, ("**",))
        return
    failing = rf"\b(?:(?:failing|broken) (?=\w)|(?=\w+ (?:failures?|errors?)\b))(?:{_JOB})\b"
    if jobs := [found.lastgroup or "" for found in re.finditer(failing, clause, re.I)]:
        yield from (Trigger(TriggerKind.FAILURE, job=job) for job in jobs)
    if jobs or any(_failures(prose, clause, "")) or re.search(rf"\b(?:{_FAILS})\b", clause):
        return
    for found in re.finditer(rf"\brun(?:s|ning)? (?:the )?(?:{_JOB})\b", clause, re.I):
        yield Trigger(TriggerKind.RUN, job=found.lastgroup or "")
    touch = TriggerKind.EDIT if _AFTER_CHANGE.match(clause) else TriggerKind.TOUCH
    words = [word.rstrip(".:") for word in _WORD.findall(re.sub(f"asked {_QS}", "", clause))]
    is_taken = False
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        text, is_run = prose.plain(word), before.lower() in ("run", "runs", "running")
        if _PATH.fullmatch(text) and not is_run:
            yield Trigger(touch, _patterns(text))
        elif text != word:
            yield Trigger(TriggerKind.RUN, command=text)
        elif not is_taken and (is_run or _is_command(word)) and not re.fullmatch(_JOB, word):
            has_tasks = word in TASK_RUNNERS or word in ("git", "gh")
            if after or not has_tasks:
                yield Trigger(TriggerKind.RUN, command=f"{word} {after}" if has_tasks else word)
            is_taken = has_tasks
            continue
        is_taken = False


def _patterns(named: str) -> tuple[str, ...]:
    """A lone name holds at any depth, and `.go` is a file's name or the end of one."""
    named = named.removeprefix("./")
    if "/" in named.rstrip("/"):
        return (named,)
    return (f"**/*{named}",) if named.startswith(".") else (f"**/{named}",)
