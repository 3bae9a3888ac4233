"""What Review and Memory share: a list of items, the card, and the actions on a belief."""
