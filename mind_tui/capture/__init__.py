"""From events to episodes."""
