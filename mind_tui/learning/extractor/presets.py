"""Run a client as a bare model: the person's login, but no tools, hooks, MCP or saved session."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mind_tui.clients import folders
from mind_tui.learning.extractor.reply import ExtractorFailed

_ROLE = "You read dialogue and answer in JSON, as the request describes. You have no tools."

Ask = Callable[[Sequence[str]], str]
"""Runs a program that calls no model, and returns what it printed."""
Launch = tuple[list[str], dict[str, str]]
"""A command line, and the variables to add."""


@dataclass(frozen=True, slots=True)
class Preset:
    name: str
    title: str
    program: str
    provider: str
    """Where the client sends its requests unless the person has set it up otherwise."""
    mention: str
    """Matches the sign by which a prompt makes the client attach a file or a skill."""
    launch: Callable[[Path, Path, Ask], Launch]
    """Takes a scratch folder, and the folder in which the client will run."""

    def inert(self, request: str) -> str:
        """People's words are all inside JSON strings, where an escape means the same."""
        return re.sub(self.mention, lambda sign: f"\\u{ord(sign[0]):04x}", request)


def _claude_code(_scratch: Path, _folder: Path, _ask: Ask) -> Launch:
    # Not --bare or --setting-sources: those drop the login, or the settings that name a provider.
    command = [
        *("claude", "-p", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
        *("--no-session-persistence", "--settings", '{"disableAllHooks":true}'),
        *("--system-prompt", _ROLE),
    ]
    return command, {"CLAUDE_CODE_SAFE_MODE": "1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}


_CODEX_FEATURES = (
    *("hooks", "plugins", "apps", "memories", "shell_tool", "unified_exec", "shell_snapshot"),
    *("code_mode", "code_mode_only", "multi_agent", "multi_agent_v2", "goals", "sleep_tool"),
    *("view_image", "image_generation", "tool_suggest", "browser_use", "computer_use"),
)
_CODEX_SETTINGS = (
    *(f"features.{feature}=false" for feature in _CODEX_FEATURES),  # unknown ones are ignored
    "web_search=disabled",
    "notify=[]",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "tools.update_plan.enabled=false",
)
_CODEX_MODEL_WITHOUT_TOOLS: Mapping[str, object] = {
    "tool_mode": None,
    "multi_agent_version": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


def _codex(scratch: Path, _folder: Path, ask: Ask) -> Launch:
    """Some tools come with a model's entry in the catalogue, and MCP servers go off by name."""
    flags = [word for setting in _CODEX_SETTINGS for word in ("-c", setting)]
    try:
        catalogue = json.loads(ask(["codex", "debug", "models", *flags]))
        for model in catalogue["models"]:
            model.update(_CODEX_MODEL_WITHOUT_TOOLS)
        listed = json.loads(ask(["codex", "mcp", "list", "--json", *flags]))
        names = [json.dumps(server["name"], ensure_ascii=False) for server in listed]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ExtractorFailed("This Codex cannot be run without tools. Update it.") from None
    (path := scratch / "models.json").write_text(json.dumps(catalogue))
    servers = ",".join(f"{name}={{enabled=false}}" for name in names)
    command = [
        *("codex", "exec", "--ephemeral", "--skip-git-repo-check", "-s", "read-only", *flags),
        *("-c", f"model_catalog_json={path}", "-c", f"mcp_servers={{{servers}}}"),
    ]
    return command, {}


_GEMINI_SETTINGS = {
    "tools": {"core": [], "discoveryCommand": "", "sandbox": False},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "context": {"includeDirectoryTree": False},
}
_GEMINI_LEFT_BEHIND = ("GEMINI.md", "projects.json")


def _gemini(scratch: Path, folder: Path, _ask: Ask) -> Launch:
    """It always saves its session, so it gets a throwaway home with links to the person's files."""
    own, home = folders.gemini(), scratch / "home"
    (home / own.name).mkdir(parents=True)
    for file in (*own.glob("*"), own.parent / ".env"):
        if file.is_file() and file.name not in _GEMINI_LEFT_BEHIND:
            (home / file.relative_to(own.parent)).symlink_to(file.absolute())
    (folder / own.name).mkdir()
    (folder / own.name / "settings.json").write_text(json.dumps(_GEMINI_SETTINGS))
    (role := scratch / "role.md").write_text(_ROLE)
    command = ["gemini", "--extensions", "none", "--allowed-mcp-server-names", "none"]
    return command, {
        "GEMINI_CLI_HOME": str(home),
        "GEMINI_CLI_TRUST_WORKSPACE": "true",  # or the settings above are ignored
        "GEMINI_SYSTEM_MD": str(role),
    }


PRESETS = {
    preset.name: preset
    for preset in (
        Preset("claude-code", "Claude Code", "claude", "Anthropic", "@", _claude_code),
        Preset("codex", "Codex", "codex", "OpenAI", r"\$(?=[a-z])", _codex),
        Preset("gemini", "Gemini CLI", "gemini", "Google", "@", _gemini),
    )
}
