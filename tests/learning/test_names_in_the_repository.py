import json
import shutil
import subprocess
import time

import pytest

from mind_tui.admin.forget import forget
from mind_tui.background import catch_up, finish
from mind_tui.beliefs.checks import Checks
from mind_tui.beliefs.names import tree
from mind_tui.capture.projects import resolve
from mind_tui.cli.item_output import card_json
from mind_tui.domain.checks import Condition, Probe
from mind_tui.domain.items import HUMAN, Flag, Kind
from mind_tui.domain.review import Proposal, Scope
from mind_tui.shell import processes

FACT = "The total of a run is kept in `steps_count`."
RULE = "Always write the total to `steps_count`."
ASK = "where is the total of a run kept"
FILES = {
    "src/run.py": "steps_count = 0\n",
    "src/show.py": "print(steps_count)\n",
    "CLAUDE.md": "Be brief.\n",
}
RENAMED = {"src/run.py": "steps_count_v2 = 0\n", "src/show.py": "print(my_steps_count)\n"}


@pytest.fixture
def folder(make_repo, monkeypatch):
    root = make_repo("shop", files=FILES)
    monkeypatch.chdir(root)
    return root


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    done = subprocess.run(
        ["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True
    )
    return done.stdout.strip()


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).unlink() if text is None else (folder / path).write_text(text)


def commit(folder, files):
    write(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change")
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture
def look(mind):
    def card(item):
        finish(mind, revalidate=True)
        return mind.beliefs.card(item.id)

    return card


def said(card):
    return [str(lookup) for lookup in card.names]


def is_calm(card):
    return not card.item.flags & {Flag.STALE, Flag.CONTESTED}


def test_a_name_that_leaves_counts_against_a_fact_until_it_is_back(mind, folder, believe, look):
    fact, last = believe(FACT, "observation"), git(folder, "rev-parse", "HEAD")
    assert said(look(fact)) == ["`steps_count`: in 2 files"]
    commit(folder, RENAMED)
    card = look(fact)
    found = f"`steps_count`: in no file; last seen in commit {last[:7]} ({time.strftime('%F')})"
    assert said(card) == [found] == [piece.quote for piece in card.contradicting]
    assert Flag.CONTESTED in card.item.flags
    (shown,) = card_json(card, mind.store, None)["names"]
    assert (shown["presence"], shown["last_commit"], shown["text"]) == ("gone", last, found)
    context = mind.context(ASK)
    assert FACT not in context.text
    assert "`steps_count` has left the code" in context.trace.decisions[0].reason
    commit(folder, FILES)
    card = look(fact)
    assert is_calm(card) and not card.contradicting
    assert FACT in mind.context(ASK).text
    commit(folder, RENAMED)
    assert Flag.CONTESTED in look(fact).item.flags


def test_a_rule_goes_back_to_review_and_is_sent_as_stale(mind, folder, believe, look):
    commit(folder, RENAMED)
    card = look(believe(RULE, "directive"))
    assert card.item.needs_review and not card.contradicting
    assert card.departure == card.item.stale_reason == "`steps_count` has left the code"
    text = mind.context("anything").text
    assert RULE in text and "stale" in text


def test_a_candidate_is_looked_up_without_a_sweep_and_not_accepted_in_bulk(mind, project, folder):
    finish(mind)
    commit(folder, RENAMED)
    item = mind.beliefs.proposals.propose(Proposal(RULE, project.id, Kind.DIRECTIVE), HUMAN).item
    catch_up(mind, 60)
    assert not mind.beliefs.card(item.id).names
    finish(mind)
    ((_, why),) = mind.beliefs.verdicts.bulk("accept", [item.id], HUMAN).skipped
    assert "has left the code" in why


@pytest.mark.parametrize(("text", "kind"), [(FACT, "observation"), (RULE, "directive")])
@pytest.mark.parametrize("answer", ["revalidate", "accept", "undo"])
def test_the_persons_answer_stands(mind, folder, believe, look, text, kind, answer):
    item = believe(text, kind)
    commit(folder, RENAMED)
    assert not is_calm(look(item))
    if answer == "undo":
        mind.beliefs.verdicts.undo(HUMAN, mind.beliefs.history(item.id)[0].id)
    else:
        getattr(mind.beliefs.verdicts, answer)(item.id, HUMAN, *["known"] * (answer == "accept"))
    commit(folder, {"src/other.py": "x = 1\n"})
    assert is_calm(look(item))
    git(folder, "checkout", "-q", "HEAD~2")
    look(item)
    git(folder, "checkout", "-q", "main")
    assert is_calm(look(item))
    assert text in mind.context(ASK).text


def test_a_rule_kept_without_its_file_is_sent_again(mind, folder, believe, look):
    rule = believe("Keep the totals in src/run.py.", "directive")
    commit(folder, {"src/run.py": None})
    assert not is_calm(look(rule)) and rule.text not in mind.context(ASK).text
    mind.beliefs.verdicts.revalidate(rule.id, HUMAN)
    assert is_calm(look(rule)) and rule.text in mind.context(ASK).text


def test_editing_the_name_away_withdraws_the_evidence(mind, folder, believe, look):
    fact = believe(FACT, "observation")
    commit(folder, RENAMED)
    look(fact)
    mind.beliefs.editing.edit(fact.id, HUMAN, text=FACT.replace("count", "count_v2"))
    card = look(fact)
    assert is_calm(card) and not card.contradicting
    assert said(card) == ["`steps_count_v2`: in 1 file, src/run.py"]


def test_a_passing_command_does_not_clear_the_mark(work, mind, folder, believe, look):
    rule = believe("Run `make test` after changing `steps_count`.", "directive")
    commit(folder, RENAMED)
    look(rule)
    work.clock = time.time() + 10
    work.session("test it", ("make test", 0, "ok"))
    card = look(rule)
    assert card.item.revalidated_at and card.item.is_outrun


def test_a_check_of_the_persons_own_outranks_the_search(mind, folder, believe, look):
    fact = believe(FACT, "observation")
    exists = Condition(Probe.EXISTS, "src/run.py")
    Checks(mind.store, mind.config).add(fact.id, exists, str(folder), HUMAN, approve=True)
    commit(folder, RENAMED)
    card = look(fact)
    assert is_calm(card) and "last seen" in said(card)[0]


def test_sweeps_repeat_neither_entries_nor_searches(mind, folder, believe, look, monkeypatch):
    fact = believe(FACT + " See `never_built`.", "observation")
    head = commit(folder, RENAMED)
    look(fact)
    entries, ran, run = mind.beliefs.journal(), [], processes.run
    monkeypatch.setattr(processes, "run", lambda line, **how: ran.append(line) or run(line, **how))
    look(fact)
    assert ran and not any({"grep", "log"} & set(line) for line in ran)
    commit(folder, {"src/other.py": "x = 1\n"})
    assert "last seen" in said(look(fact))[0]
    assert [f"{head}..HEAD" in line for line in ran if "log" in line and "-p" in line] == [True]
    assert mind.beliefs.journal() == entries


@pytest.mark.parametrize(
    "text",
    [
        "Never use `steps_count`.",
        "Use `steps_count_v2` instead of `steps_count`.",
        "Cache it with `lru_cache`.",
        "Add `retry_budget` to src/budget.py, and run `make budget`.",
        "Always pass `--output=x`, `-e` and `--no-index`, and read `-rf/x.py`.",
    ],
)
def test_what_is_forbidden_or_never_was_raises_nothing(folder, believe, look, text):
    rule = believe(text, "directive")
    commit(folder, RENAMED)
    card = look(rule)
    assert card.names and is_calm(card) and not card.departure
    assert not git(folder, "status", "--porcelain")


@pytest.mark.parametrize(
    "talk", ["CLAUDE.md", "CHANGELOG", ".cursorrules", "docs/a.txt", ".specstory/a.json", "a.jsonl"]
)
def test_a_name_that_is_only_talked_of_has_left(folder, believe, look, talk):
    commit(folder, {**RENAMED, talk: "steps_count is the total\n"})
    card = look(believe(RULE, "directive"))
    assert f"in no file but {talk}; last seen" in said(card)[0] and card.item.is_outrun


def test_a_name_that_was_only_ever_talked_of_has_not(folder, believe, look):
    commit(folder, {"CLAUDE.md": "plan_name\n"})
    commit(folder, {"CLAUDE.md": "\n"})
    assert is_calm(look(believe("Use `plan_name`.", "directive")))


def test_uncommitted_work_counts(folder, believe, look):
    rule, head = believe(RULE, "directive"), git(folder, "rev-parse", "HEAD")
    write(folder, RENAMED)
    assert head[:7] in said(look(rule))[0]
    write(folder, {"src/new.py": "steps_count = 1\n"})
    assert is_calm(look(rule))


def test_a_sparse_checkout_hides_nothing(folder, believe, look):
    git(folder, "sparse-checkout", "set", "other")
    card = look(believe(RULE + " See src/run.py.", "directive"))
    assert said(card) == ["`steps_count`: in 2 files", "`src/run.py`: exists"]


def test_a_file_that_is_now_ignored_has_not_left(folder, believe, look):
    commit(folder, {"conf/local.toml": "a = 1\n"})
    commit(folder, {"conf/local.toml": None, ".gitignore": "local.toml\n"})
    card = look(believe("The port is in conf/local.toml.", "observation"))
    assert is_calm(card) and "git ignores it" in said(card)[0]


def test_a_removal_counts_once_it_reaches_the_trunk(folder, believe, look):
    rule = believe(RULE, "directive")
    git(folder, "checkout", "-qb", "old-work")
    commit(folder, {"src/show.py": "print(steps_count + 1)\n"})
    git(folder, "checkout", "-qb", "rename", "main")
    commit(folder, RENAMED)
    card = look(rule)
    assert is_calm(card) and said(card) == ["`steps_count`: not on this branch, but on main"]
    git(folder, "checkout", "-q", "main")
    git(folder, "merge", "-q", "rename")
    assert look(rule).item.is_outrun


def test_a_name_of_another_branchs_making_has_not_left(folder, believe, look):
    git(folder, "checkout", "-qb", "budget")
    commit(folder, {"src/budget.py": "retry_budget = 3\n"})
    rule = believe("Keep `retry_budget` small.", "directive")
    look(rule)
    git(folder, "checkout", "-q", "main")
    card = look(rule)
    assert is_calm(card) and said(card) == ["`retry_budget`: not on this branch, but on budget"]


def test_a_deleted_branch(folder, believe, look):
    git(folder, "checkout", "-qb", "staging")
    tip = commit(folder, {"a.py": "\n"})
    git(folder, "checkout", "-q", "main")
    git(folder, "branch", "-qD", "staging")
    card = look(believe("Deploy from the `staging` branch into the `main` branch.", "directive"))
    assert said(card)[0].startswith(f"`staging`: no such branch; last seen in commit {tip[:7]}")
    assert said(card)[1] == "`main`: a branch" and card.item.is_outrun


@pytest.mark.parametrize(
    ("command", "file", "before", "after"),
    [
        ("make gen", "Makefile", "a gen: b\n\techo\n", ".PHONY: gen\ngen-all:\n\techo gen: x\n"),
        ("make gen-api", "rules.mk", "gen-%:\n\techo\n", "%:\n\techo\n"),
        ("just gen", "justfile", "gen arg='x':\n  echo\n", "regen:\n  echo gen\n"),
        ("mise run gen:go", "mise.toml", '[tasks."gen:go"]\n', '[tasks.a]\nrun = "gen:go"\n'),
        ("mise run gen:go", "mise-tasks/gen/go", "echo\n", None),
        (
            "npm run prettier",
            "web/package.json",
            json.dumps({"scripts": {"prettier": "prettier ."}}),
            json.dumps({"devDependencies": {"prettier": "^3"}}),
        ),
        ("./bin/ship.sh --now", "bin/ship.sh", "echo\n", None),
    ],
)
def test_a_command_that_is_no_longer_defined(folder, believe, look, command, file, before, after):
    last = commit(folder, {file: before})
    rule = believe(f"Run `{command}` before you commit.", "directive")
    assert look(rule).names[0].finding.place == file
    commit(folder, {file: after})
    card = look(rule)
    assert card.item.is_outrun and card.names[0].finding.commit == last


def test_an_option_is_found_as_it_is_declared(folder, believe, look):
    commit(folder, {"cli.py": "def main(dry_run): ...\n"})
    rule = believe("Try it with `--dry-run` first.", "directive")
    assert said(look(rule)) == ["`--dry-run`: in 1 file, cli.py"]


@pytest.mark.parametrize("fate", ["gone", "emptied", "another repository"])
def test_a_folder_that_is_not_the_projects_says_nothing(folder, make_repo, believe, look, fate):
    rule = believe(RULE, "directive")
    look(rule)
    shutil.rmtree(folder)
    if fate == "emptied":
        folder.mkdir()
    elif fate == "another repository":
        make_repo("shop")
    assert is_calm(look(rule))


def test_outside_git_only_what_mind_saw_can_leave(mind, tmp_path, believe, look):
    plain = tmp_path / "plain"
    write(plain, FILES)
    project = resolve(mind.store, plain)
    seen, unseen = believe(RULE, "directive", project), believe("Use `a_b`.", "directive", project)
    assert said(look(seen)) == ["`steps_count`: in 2 files"]
    write(plain, RENAMED)
    assert "last seen on" in said(look(seen))[0]
    assert is_calm(look(unseen)) and "no history" in said(look(unseen))[0]


def test_a_shallow_clone_does_not_guess(folder, tmp_path, believe, look, monkeypatch):
    commit(folder, RENAMED)
    folder.rename(tmp_path / "full")
    git(tmp_path, "clone", "-q", "--depth=1", f"file://{tmp_path}/full", str(folder))
    monkeypatch.chdir(folder)
    rule = believe(RULE, "directive")
    assert is_calm(look(rule)) and "shallow" in said(look(rule))[0]
    git(folder, "fetch", "-q", "--unshallow")
    assert look(rule).item.is_outrun


@pytest.mark.parametrize("slow", ["status", "grep", "-p"])
def test_a_search_that_runs_out_of_time_proves_nothing(folder, believe, look, monkeypatch, slow):
    commit(folder, RENAMED)
    run, late = processes.run, processes.Finished(processes.ProcessEnd.TIMED_OUT, None, "", 10)
    monkeypatch.setattr(processes, "run", lambda c, **how: late if slow in c else run(c, **how))
    card = look(believe(RULE, "directive"))
    assert is_calm(card) and "no sign" not in "".join(said(card))


def test_a_common_word_does_not_crowd_out_the_others(folder, believe, look, monkeypatch):
    monkeypatch.setattr(tree, "_OUTPUT", 500)
    commit(folder, {**RENAMED, "a.py": "common_word\n" * 500})
    card = look(believe(RULE + " Use `common_word`.", "directive"))
    assert card.item.is_outrun and said(card)[1] == "`common_word`: in 1 or more files"


def test_a_git_hooks_variables_do_not_mislead(folder, make_repo, believe, look, monkeypatch):
    rule = believe(RULE, "directive")
    monkeypatch.setenv("GIT_DIR", str(make_repo("other") / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(folder.parent / "other"))
    assert said(look(rule)) == ["`steps_count`: in 2 files"]


def test_a_belief_made_global_answers_to_no_repository(mind, folder, believe, look):
    rule = believe(RULE, "directive")
    commit(folder, RENAMED)
    look(rule)
    mind.beliefs.editing.edit(rule.id, HUMAN, scope=Scope(None))
    card = look(rule)
    assert is_calm(card) and not card.names


def test_forgetting_leaves_no_name_on_disk(mind, folder, believe, look):
    fact = believe(FACT, "observation")
    commit(folder, RENAMED)
    look(fact)
    forget(mind, fact.id, HUMAN)
    assert not [p for p in mind.home.rglob("*") if p.is_file() and b"steps_count" in p.read_bytes()]
