"""Reading what people and models write: tokens, sentences, intent, times and repeats."""
