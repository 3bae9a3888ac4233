"""From a message to its sentences, and which of them may last."""
