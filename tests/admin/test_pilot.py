# Writes the port if anything that it can read names one.
RUNNER = "cat - *.md *.toml 2>/dev/null | grep -o 'port [0-9][0-9]*' > answer; true"
TASK = '[[task]]\nname = "{0}"\nprompt = "Configure the {0} port"\nneeds = ["{1}"]\n{2}\n'


def test_a_pilot_compares_three_arms_and_says_what_it_cannot_prove(cli, folder):
    short = cli("remember", "Always put billing on port 7311", "--json").json["id"]
    words = "Always put search on port 9044, " + "whatever the operators say " * 15
    long = cli("remember", words, "--json").json["id"]
    # Both lie in the project, where an arm that should not see them could.
    (folder / "curated.md").write_text("Search is on port 9044.")
    (folder / "tasks.toml").write_text(
        TASK.format("billing", short, "check = \"grep 'port 7311' answer\"")
        + TASK.format("search", long, "check = \"grep 'port 9044' answer\"")
    )
    options = ("--tasks", "tasks.toml", "--instructions", "curated.md", "--runner", RUNNER)
    options += ("--budget", 400, "--workers", 4, "--yes")

    report = cli("pilot", *options, "--json").json

    assert [task["outcome"] for task in report["against_nothing"]["tasks"]] == ["won", "tied"]
    assert [task["outcome"] for task in report["against_file"]["tasks"]] == ["won", "lost"]
    assert len(report["failures"]) == 4
    (missed,) = [each for each in report["omissions"] if each["needed"]]
    assert (missed["task"], missed["id"], missed["over_budget"]) == ("search", long, True)
    assert "It is 2 tasks, each run once" in cli("pilot", *options).out
    assert sorted(path.name for path in folder.iterdir()) == ["curated.md", "tasks.toml"]
