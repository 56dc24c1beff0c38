"""Free slots of the pool, and Bazel output bases."""
