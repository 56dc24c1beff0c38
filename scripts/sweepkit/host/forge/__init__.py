"""Pull requests, read through the user's own gh or glab."""
