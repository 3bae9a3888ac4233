import pytest
from hypothesis import given
from hypothesis import strategies as st

from mind_tui import Mind
from mind_tui.capture import episodes as building
from mind_tui.domain.work import Event, Role
from mind_tui.store.episodes import Episodes
from mind_tui.store.events import Events

EDIT = "edit"


def session(*steps):
    """`> words` is the person, other text the client, and (line, exit code) a command."""
    for number, step in enumerate(steps):
        common = {"client": "codex", "session": "s", "source": str(number), "time": number}
        common["cwd"] = "/gone/shop"
        if step == EDIT:
            yield Event(**common, role=Role.TOOL, text="", files=("price.py",))
        elif isinstance(step, tuple):
            yield Event(**common, role=Role.TOOL, text="", command=step[0], exit_code=step[1])
        else:
            role = Role.HUMAN if step.startswith(">") else Role.AGENT
            yield Event(**common, role=role, text=step.removeprefix("> "))


def episodes(mind):
    return Episodes(mind.store).of_session(1)


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["All tests pass."], "self-reported success"),
        ([EDIT, ("pytest", 1), "All tests pass."], "contradicted failure"),
        ([EDIT, ("./deploy.sh", 2), "I fixed it."], "contradicted failure"),
        ([("pytest", 1), EDIT, ("pytest", 0), "Fixed."], "observed success"),
        ([("python check.py", 3), EDIT, ("python check.py", 0), "Fixed."], "observed success"),
        ([("pytest", 1), EDIT, "Fixed."], "self-reported success"),
        ([("pytest", 0), EDIT, "Fixed."], "self-reported success"),
        ([("pytest", 0), ("sed -i s/a/b/ a.py", 0), "Fixed."], "self-reported success"),
        ([EDIT, ("pytest", None), "All tests pass."], "self-reported success"),
        ([EDIT, ("pytest | tail -3", 0), "All tests pass."], "self-reported success"),
        ([EDIT, ("pytest || true", 0), "All tests pass."], "self-reported success"),
        ([EDIT, ("pytest", 1), ("pytest | tail", 0), "Tests pass."], "contradicted failure"),
        ([EDIT, ("pytest", 1), ("ls", 0), ("git commit", 0), "Done."], "contradicted failure"),
        ([EDIT, ("pytest", 1), ("ruff check", 0), "Done."], "contradicted failure"),
        ([EDIT, ("pytest", 1), ("pytest test_a.py", 0), "Done."], "contradicted failure"),
        ([EDIT, ("pytest test_a.py", 1), ("pytest -q", 0), "Done."], "observed success"),
        ([EDIT, ("npm test", 1), ("pnpm test", 0), "Done."], "observed success"),
        ([EDIT, ("tox", 127), ("make test", 0), "Done."], "observed success"),
        ([EDIT, ("pytest", 0), ("grep -r TODO .", 1), "Done."], "observed success"),
        ([EDIT, ("ruff check", 0), "All tests pass."], "self-reported success"),
        ([EDIT, ("git status", 0), "Done."], "self-reported success"),
        ([EDIT, ("pytest", 1), "I updated it, but two tests still fail."], "observed failure"),
        ([EDIT, "I couldn't fix it."], "self-reported failure"),
        ([("cd api && pytest", 1), ("cd web && pytest", 0), "Done."], "contradicted failure"),
        ([("make -C api test", 1), ("make -C web test", 0), "Done."], "contradicted failure"),
        ([("cd api && pytest", 1), ("cd /gone/shop/api/ && pytest", 0)], "observed success"),
        ([("cd api && pytest", 1), ("pytest", 0)], "observed success"),
        ([EDIT, ("pytest", 1), ("git stash && pytest", 0), "Done."], "contradicted failure"),
        ([EDIT, ("git stash -u", 0), ("pytest", 1), ("git stash pop", 0)], "unverified unknown"),
        ([EDIT, ("git stash && git pull && git stash pop && pytest", 0)], "observed success"),
        ([("pytest", 0), ("git apply fix.patch", 0), "Done."], "self-reported success"),
        ([("pytest && sed -i s/a/b/ a.py", 0), "Done."], "self-reported success"),
        ([("set -o pipefail; pytest | tee log", 0), "Done."], "observed success"),
        ([EDIT, ("cargo test --no-run", 0), "Tests pass."], "self-reported success"),
        (["Let me check whether the tests pass."], "unverified unknown"),
        (["Fixed the import.", EDIT, "Which port should it use?"], "unverified unknown"),
        (["All tests pass.", ("pytest", 1)], "contradicted failure"),
        (["All tests pass.", "> ok, thanks", "You're welcome."], "self-reported success"),
    ],
)
def test_an_outcome_is_known_by_what_ran_after_the_last_edit(mind, steps, expected):
    mind.capture.record(session("> Fix the total.", *steps))
    (episode,) = episodes(mind)
    assert f"{episode.basis} {episode.outcome}" == expected


def test_an_episode_holds_its_goal_commands_files_and_proof(mind):
    mind.capture.record(session("> Fix it.", ("make | tail", 0), EDIT, ("pytest", 1), "Fixed."))
    (episode,) = episodes(mind)
    assert (episode.goal, episode.report, episode.files) == ("Fix it.", "Fixed.", ("price.py",))
    assert [run.exit_code for run in episode.commands] == [None, 1]
    assert Events(mind.store).find(episode.proof).command == "pytest"


def test_a_request_starts_a_task_and_go_on_reopens_one(mind):
    events = list(session("> Fix it.", "Shall I?", "> yes, go on", EDIT, "> Now add tax."))
    states = []
    for event in events:
        mind.capture.record([event])
        states.append([episode.closed for episode in episodes(mind)])
    assert states == [[False], [True], [False], [False], [True, False]]
    cursor = Episodes(mind.store).changed(0, 10)[-1][0]
    mind.capture.close_session("codex", "s")
    ((_, changed),) = Episodes(mind.store).changed(cursor, 10)
    assert (changed.goal, changed.closed) == ("Now add tax.", True)


STEPS = st.sampled_from(["> Fix it.", "> go on", EDIT, ("pytest", 1), ("pytest", 0), "Fixed."])


@given(st.lists(STEPS, min_size=1, max_size=14), st.randoms(use_true_random=False))
def test_episodes_do_not_depend_on_the_order_of_arrival(tmp_path_factory, steps, random):
    def outline(arrivals):
        with Mind.open(tmp_path_factory.mktemp("home")) as mind:
            for events in arrivals:
                mind.capture.record(events)
            return [
                (
                    e.goal,
                    e.outcome,
                    e.basis,
                    [v.source for v in Events(mind.store).of_episode(e.number)],
                )
                for e in episodes(mind)
            ]

    events = list(session(*steps))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(building, "LONGEST_TASK", 3)
        patch.setattr(building, "_PAGE", 6)
        assert outline([event] for event in random.sample(events, len(events))) == outline([events])
