"""Seeded stories in an untidy world, and a check that knows nothing of Sweepkit's proofs.

| Module | Job |
|---|---|
| `driver` | runs the public commands, on a moved clock, with a surprise at a chosen moment |
| `work` | remembers what people wrote, and checks that it is still somewhere |
| `world` | a repository, its people and its story |
| `builds` | real build folders, with people's files among them |
| `episodes` | what may happen |
| `undoing` | undoes every run, in any order |
"""
