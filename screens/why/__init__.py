"""The Why screen: what each request for context sent, what it left out, and why."""
