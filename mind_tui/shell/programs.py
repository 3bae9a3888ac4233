"""What well-known programs are for. Anything not known here is `Purpose.OTHER`."""

import re
from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise


class Purpose(StrEnum):
    TEST = "test"
    BUILD = "build"
    LINT = "lint"
    FORMAT = "format"
    INSTALL = "install"
    EDIT = "edit"
    """Changes files directly: `sed -i`, `mv`, output sent to a file."""
    VCS = "version control"
    LOOK = "look around"
    """Only reads. Its failure (`grep` found nothing) says nothing about the work."""
    SHELL = "shell"
    """Sets the scene: `cd`, `export`, `echo`."""
    OTHER = "other"

    @property
    def verifies(self) -> bool:
        """Whether its exit code is a judgement of the project's state."""
        return self in (Purpose.TEST, Purpose.BUILD, Purpose.LINT)


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PROGRAMS = {
    Purpose.TEST: _names(
        "pytest py.test unittest tox nox jest vitest mocha ava karma rspec phpunit pest ctest bats "
        "gotestsum ginkgo behave busted prove nosetests"
    ),
    Purpose.BUILD: _names(
        "tsc gcc g++ cc clang clang++ rustc javac cmake ninja msbuild xcodebuild webpack rollup "
        "esbuild sphinx-build build compileall py_compile"
    ),
    Purpose.LINT: _names(
        "ruff flake8 pylint mypy pyright basedpyright eslint oxlint biome stylelint golangci-lint "
        "staticcheck rubocop shellcheck hadolint yamllint markdownlint phpstan psalm ktlint "
        "swiftlint clang-tidy pre-commit lint-imports actionlint tflint vue-tsc svelte-check bandit"
    ),
    Purpose.FORMAT: _names("black isort prettier gofmt gofumpt goimports rustfmt clang-format"),
    Purpose.EDIT: _names("mv cp rm rmdir mkdir touch ln chmod chown patch apply_patch tee"),
    Purpose.VCS: _names("git gh glab hg jj svn"),
    Purpose.LOOK: _names(
        "ls ll cat bat head tail less more grep egrep fgrep rg ag ack find fd tree wc sort uniq "
        "cut tr awk sed jq yq file stat du df which whereis type pwd whoami id env printenv ps "
        "lsof pgrep date uname diff cmp nl od xxd hexdump strings realpath readlink basename "
        "dirname man column test [ [[ command hostname"
    ),
    Purpose.SHELL: _names(
        "cd pushd popd export unset set source . echo printf true false : exit sleep clear for "
        "done fi esac case wait trap read local alias"
    ),
}
_BY_PROGRAM = {name: purpose for purpose, names in _PROGRAMS.items() for name in names}

TASK_RUNNERS = _names(
    "make gmake just task mise npm pnpm yarn bun deno cargo go mvn mvnw gradle gradlew dotnet mix "
    "rake rails swift zig bazel sbt lein composer flutter dart nx turbo lerna stack cabal dune "
    "meson hatch pdm poetry uv pip pip3 pipenv bundle gem vite next ng playwright cypress docker "
    "manage.py artisan setup.py mkdocs hugo terraform apt apt-get brew conda"
)
"""Programs whose purpose is in the task that follows: `make test`, `cargo clippy`."""

_TASKS = [
    (Purpose.TEST, _names("test tests spec specs e2e nextest coverage unit integration verify")),
    (Purpose.LINT, _names("lint vet clippy check checks typecheck types credo analyze validate")),
    (Purpose.FORMAT, _names("fmt format")),
    (Purpose.BUILD, _names("build compile assemble package dist all")),
    (Purpose.INSTALL, _names("install i ci add sync get download tidy restore deps lock")),
]
_PACKAGE_MANAGERS = _names("npm pnpm yarn bun")
_FLAGS_WITH_VALUE = _names("-C -f -F -p -w --filter --prefix --cwd --dir --workspace --file -c")
_ONLY_ASKS = _names(
    "--version --help --collect-only --co --list --list-tests --listTests --dry-run --dryRun "
    "--showConfig --show-config --print-config --show-only --just-print"
)
_ASKS_OF = {
    "make": _names("-n -q -t -v -h --recon --question --touch"),
    "just": _names("-n -l --summary --show"),
    "task": _names("-n -l --dry --summary"),
    "pytest": _names("-h -V --fixtures --markers --setup-plan --setup-only"),
    "go": _names("-list -n"),
    "ctest": _names("-N"),
    "ninja": _names("-n -t"),
    "tox": _names("-l -a --notest --listenvs list config"),
    "nox": _names("-l --install-only"),
    "vitest": _names("list"),
    "gradle": _names("-m"),
    "gradlew": _names("-m"),
    "tsc": _names("-v --init"),
}
"""Words with which that program only says what it would do."""
_BUILDS_TESTS_ONLY = re.compile(r"--no-run|-D(?:skipTests|maven\.test\.skip)(?:=true)?")
_CHECKS_FORMAT = _names("--check --check-only --diff")
_GIT_LOOKS = _names(
    "status diff log show blame ls-files ls-tree rev-parse rev-list cat-file grep describe "
    "shortlog reflog merge-base show-ref for-each-ref check-ignore"
)


def program_of(words: Sequence[str]) -> str:
    return words[0].rpartition("/")[2].removesuffix(".exe") if words else ""


def is_known(program: str) -> bool:
    return program in _BY_PROGRAM or program in TASK_RUNNERS


def operands(words: Sequence[str]) -> list[str]:
    """What follows the program, without options."""
    return [
        word
        for before, word in pairwise(words)
        if not word.startswith(("-", "+")) and before not in _FLAGS_WITH_VALUE
    ]


def task_of(words: Sequence[str]) -> str:
    """The task that a task runner is asked for: `test` in `npm run test -- -u`."""
    if program_of(words) not in TASK_RUNNERS:
        return ""
    names = [word for word in operands(words) if "=" not in word and not word.isdigit()]
    if program_of(words) in ("go", "cargo", "dotnet", "docker", "swift", "zig", "dart", "flutter"):
        return names[1] if names[:1] in (["mod"], ["compose"]) and names[1:] else "".join(names[:1])
    return next((name for name in names if name not in ("run", "run-script", "clean", "task")), "")


def purpose_of(words: Sequence[str]) -> Purpose:
    """What one command, already stripped of wrappers such as `uv run`, is for."""
    program = program_of(words)
    if not program:
        return Purpose.SHELL
    given = {word.partition("=")[0] for word in words[1:]}
    if given & _ONLY_ASKS or not given.isdisjoint(_ASKS_OF.get(program, ())):
        return Purpose.LOOK
    if program in TASK_RUNNERS and _skips_tests(program, words):
        return Purpose.BUILD
    known = _BY_PROGRAM.get(program)
    if known is not None and not words[0].endswith("/test"):  # that is a project's own script
        return _refine(known, program, words)
    if program in TASK_RUNNERS:
        task = task_of(words)
        if not task and len(operands(words)) == 0 and program in ("make", "gmake"):
            return Purpose.BUILD
        if task in ("ci", "i") and ("run" in words or program not in _PACKAGE_MANAGERS):
            return Purpose.TEST if task == "ci" else Purpose.OTHER
        if program in ("make", "gmake") and task == "check":
            return Purpose.TEST
        return _named(task)
    if program == "node" and "--test" in words:
        return Purpose.TEST
    # A project's own script says what it is for in its name: ./scripts/run-tests.sh
    script = words[0] if "/" in words[0] else ""
    if re.fullmatch(r"(ba|z)?sh|python[\d.]*|node|ruby|php", program):
        script = "".join(operands(words)[:1])
        if script.rpartition("/")[2] in TASK_RUNNERS:
            return purpose_of(words[words.index(script) :])
    named = _named(script.rpartition("/")[2])
    return named if named.verifies and not script.startswith("/tmp") else Purpose.OTHER


def _skips_tests(program: str, words: Sequence[str]) -> bool:
    """It compiles what it would test, and runs none of it."""
    if program == "go":
        return "test" in words and not {"-c", "^$", "-run=^$"}.isdisjoint(words)
    return any(map(_BUILDS_TESTS_ONLY.fullmatch, words)) or ("-x", "test") in pairwise(words)


def _refine(known: Purpose, program: str, words: Sequence[str]) -> Purpose:
    first = "".join(operands(words)[:1])
    if program in ("ruff", "biome") and first == "format":
        known = Purpose.FORMAT
    if known is Purpose.FORMAT and not _CHECKS_FORMAT.isdisjoint(words):
        return Purpose.LINT
    if program == "tsc" and "--noEmit" in words:
        return Purpose.LINT
    if program == "git" and (first in _GIT_LOOKS or words[-1] in ("branch", "--show-current")):
        return Purpose.LOOK
    if program == "git" and _rewrites_files(first, words):
        return Purpose.EDIT
    if program == "sed" and any(word.startswith(("-i", "--in-place")) for word in words):
        return Purpose.EDIT
    if program == "find" and "-delete" in words:
        return Purpose.EDIT
    if known is Purpose.LINT and first in ("version", "help", "install"):
        return Purpose.OTHER
    return known


def _rewrites_files(verb: str, words: Sequence[str]) -> bool:
    if not {"--check", "--stat", "--cached", "--staged"}.isdisjoint(words):
        return False
    return (
        verb in ("apply", "am", "cherry-pick", "revert", "restore")
        or (verb == "checkout" and not {"--", "."}.isdisjoint(words))
        or (verb == "reset" and "--hard" in words)
    )


def _named(task: str) -> Purpose:
    parts = re.split(r"[^a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", task).lower())
    for part in parts:
        for purpose, names in _TASKS:
            if part in names:
                checks = purpose is Purpose.FORMAT and "check" in parts
                return Purpose.LINT if checks else purpose
    return Purpose.OTHER
