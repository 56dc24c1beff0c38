"""Coding agents: which one is asking, and what their session stores hold."""
