"""The formats of Gemini CLI."""
