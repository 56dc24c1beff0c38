"""What every capability shares: plans, the apply loop, the journal, the trash and undo."""
