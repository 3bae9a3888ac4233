"""The types that cross floors: frozen dataclasses and enums, with no behaviour of their own."""
