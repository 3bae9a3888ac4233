"""The real Claude Code, Codex and Gemini CLI, from npm, pointed at a mock model.

`python -m tests.e2e.real_clients` installs them into `.e2e/`.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / ".e2e"
VERSIONS = {
    "@anthropic-ai/claude-code": "2.1.358",
    "@openai/codex": "0.177.3",
    "@google/gemini-cli": "0.72.0",
}
CODEX_CONFIG = """\
model_provider = "mock"
approval_policy = "never"
check_for_update_on_startup = false
web_search = "disabled"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
unbounded_connection_retries = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""
GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}
QUIET_CLAUDE = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_TELEMETRY",
)


def install():
    wanted = [f"{name}@{v}" for name, v in VERSIONS.items() if _installed_version(name) != v]
    if wanted:
        FOLDER.mkdir(exist_ok=True)
        flags = ["--prefix", str(FOLDER), "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "install", *flags, *wanted], check=True)


def _installed_version(name):
    manifest = FOLDER / "node_modules" / name / "package.json"
    return json.loads(manifest.read_text())["version"] if manifest.exists() else None


def _program(pattern):
    found = sorted((FOLDER / "node_modules").glob(pattern))
    if not found:
        raise FileNotFoundError("The clients are missing: run `python -m tests.e2e.real_clients`.")
    return found[0]


class RealClients:
    """The clients in a home of their own, with an environment built from nothing."""

    def __init__(self, home, model_url):
        self.home = Path(home)
        self.claude_program = _program("@anthropic-ai/claude-code-*/claude")
        self.codex_program = _program("@openai/codex-*/vendor/*/bin/codex")
        self.gemini_program = _program(".bin/gemini")
        for folder in (".claude", ".codex", ".gemini"):
            (self.home / folder).mkdir(parents=True, exist_ok=True)
        (self.home / ".gemini" / "settings.json").write_text(json.dumps(GEMINI_SETTINGS))
        (self.home / ".codex" / "config.toml").write_text(CODEX_CONFIG.format(url=model_url))
        node = Path(shutil.which("node"))
        programs = (Path(sys.executable), self.claude_program, self.codex_program, node)
        self.environment = {
            "PATH": os.pathsep.join([*(str(p.parent) for p in programs), "/usr/bin", "/bin"]),
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "MIND_HOME": str(self.home / "mind"),
            "MIND_SEMANTIC": "off",
            "ANTHROPIC_BASE_URL": model_url,
            "ANTHROPIC_API_KEY": "made-up",
            "MOCK_KEY": "made-up",
            "GOOGLE_GEMINI_BASE_URL": model_url,
            "GEMINI_API_KEY": "made-up",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            # The mock refuses to act as a proxy, so nothing leaves the machine.
            "HTTPS_PROXY": model_url,
            "NO_PROXY": "127.0.0.1",
            **dict.fromkeys(QUIET_CLAUDE, "1"),
        }

    def run(self, *command, cwd):
        done = subprocess.run(
            [str(part) for part in command],
            cwd=cwd,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
        return done.stdout

    def claude(self, prompt, *flags, cwd, tools="Bash,Skill"):
        allow = ("--permission-mode", "acceptEdits", "--allowedTools", tools)
        return self.run(self.claude_program, "-p", prompt, *flags, *allow, cwd=cwd)

    def codex(self, prompt, *flags, cwd, trust_hooks=True):
        trust = ["--dangerously-bypass-hook-trust"] if trust_hooks else []
        fixed = ("exec", "--json", "-s", "workspace-write", *trust)
        return self.run(self.codex_program, *fixed, *flags, prompt, cwd=cwd)

    def gemini(self, prompt, *flags, cwd):
        fixed = ("-m", "gemini-2.5-pro", "--approval-mode", "yolo")
        return self.run(self.gemini_program, *fixed, *flags, "-p", prompt, cwd=cwd)


if __name__ == "__main__":
    install()
