"""Reading text: tokens, embeddings, statements, commands and secrets."""
