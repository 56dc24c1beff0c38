"""Printing for the commands: reports, tables, progress, and what apply or undo did."""
