"""What a person asks for, or complains of, in session after session."""
