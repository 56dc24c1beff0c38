"""Browser downloads, throwaway profiles and code-sign clones."""
