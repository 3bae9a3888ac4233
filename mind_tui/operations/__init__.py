"""Jobs on the whole store or the whole machine."""
