"""What a client is told: gather, admit, choose, render, trace."""
