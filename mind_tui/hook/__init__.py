"""The hook that clients run. It starts inside every prompt, so it imports almost nothing."""
