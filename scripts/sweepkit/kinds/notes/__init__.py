"""Forgotten notes: finding them, and deleting, folding, parking or keeping them."""
