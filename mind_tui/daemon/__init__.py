"""The background process that answers hooks, keeps the model warm and consolidates."""
