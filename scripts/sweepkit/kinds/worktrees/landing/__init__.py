"""This package proves, offline, that a branch's work has landed on a target such as origin/main.

A plain merge is easy to see: the branch's tip is in the target's history. A squash or a rebase
makes new commits, and git keeps no link to the old ones. So the proof goes by content:

    A tip landed as X if merging it into the commit before X gives exactly X's tree.

          a---b---tip                 the branch
         /
    --base---o---start---X---o---o    the target

No resemblance of names, messages or patches is enough. Resemblance only chooses which X to try,
so a poor guess can miss a proof, but cannot make one.

The modules, in the order in which to read them:

    proof       the results
    prove       the entry point, which goes through the targets
    graph       the commits of a target and of the branches beside it
    walks       following commits that have been read, and a short read for young branches
    unmerged    the commits that each target lacks, kept for the rest of the scan
    changes     what a commit, or a row of commits, did to which files
    timeline    the target's changes, indexed by path
    search      the search for squashes and rebases
    candidates  which places are worth a trial merge, and in what order
    claims      a cheap way to rule out a trial merge, by reading a few files
    reverts     whether a landing was taken back afterwards
    stacks      the tips below one that has landed

Their words:

    age       a commit's place in the target's history: its tip is 0, and older commits count up
    mainline  the target's tip, its first parent, that one's first parent, and so on
    span      one commit of the target, or several in a row, where a branch may have landed
    version   a file's mode and blob
    ours      the branch's; "theirs" is the target's
    origin    a commit's author time and subject, which a rebased copy shares
    replay    a trial merge, in a scratch repository
"""
