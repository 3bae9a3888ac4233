"""The console's colours. `terminal` uses the terminal's own, and is the one used under NO_COLOR."""

from dataclasses import replace

from textual.theme import BUILTIN_THEMES, Theme

DARK = Theme(
    name="dark",
    primary="#8aa9ff",
    secondary="#6fd0dc",
    accent="#cba2f7",
    success="#8fd694",
    warning="#efc174",
    error="#f7868f",
    foreground="#dde1ee",
    background="#14161f",
    surface="#1c1f2c",
    panel="#252a3c",
    variables={
        "muted": "#8d94ad",
        "edge": "#3a4059",
        "cursor": "#2c365a",
        "cursor-idle": "#212536",
    },
)

LIGHT = Theme(
    name="light",
    dark=False,
    primary="#2b55c7",
    secondary="#0a6f7d",
    accent="#7d3cc0",
    success="#1b7335",
    warning="#935a00",
    error="#bd2638",
    foreground="#232735",
    background="#fbfaf7",
    surface="#f1efe9",
    panel="#e4e1d8",
    variables={
        "muted": "#656b7e",
        "edge": "#c3c3cb",
        "cursor": "#d8e2fb",
        "cursor-idle": "#eeece6",
    },
)

_ANSI = BUILTIN_THEMES["ansi-dark"]
TERMINAL = replace(
    _ANSI,
    name="terminal",
    accent="ansi_magenta",
    variables={
        **_ANSI.variables,
        "input-cursor-text-style": "reverse",
        "footer-key-foreground": "ansi_magenta",
        "muted": "ansi_default",
        "edge": "ansi_bright_black",
        "cursor": "ansi_default",
        "cursor-idle": "ansi_default",
    },
)

THEMES = {theme.name: theme for theme in (DARK, LIGHT, TERMINAL)}
