"""What a client keeps getting wrong in a project, and the commands that it keeps running."""
