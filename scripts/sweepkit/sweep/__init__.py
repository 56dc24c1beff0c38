"""Every scan at once, and what shows only when they are put together."""
