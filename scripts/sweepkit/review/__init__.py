"""Reviewing a plan: in the terminal, or on a page. Only note_cards.py knows about a particular kind."""
