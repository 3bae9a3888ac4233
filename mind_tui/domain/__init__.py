"""The types that cross layers: frozen dataclasses and enums, with no behaviour of their own."""
