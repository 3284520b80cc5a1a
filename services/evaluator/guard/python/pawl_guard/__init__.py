"""Records signs that candidate code tampered with the evaluation. Start at events.py."""
