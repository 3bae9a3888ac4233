"""Windows that open over a screen. Imported when first opened, to keep start-up short."""
