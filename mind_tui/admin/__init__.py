"""Jobs on the whole store: forgetting, and cleaning what is stored."""
