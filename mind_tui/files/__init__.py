"""Users' files: reading them as text, replacing them safely, and following their links."""
