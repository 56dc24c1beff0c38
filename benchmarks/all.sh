#!/bin/sh
# Every figure in docs/benchmarks.md: `make bench [BAZEL=PREFIX]`. Clones and tools are kept in .tools/bench.
set -eu
python=$1 bazel=$2
here=$(cd "$(dirname "$0")" && pwd)
work=$here/../.tools/bench
mkdir -p "$work"
cd "$work"

[ -d worktrunk.git ] || git clone -q --mirror https://github.com/max-sixty/worktrunk worktrunk.git
[ -d devlyn-cli.git ] || git clone -q --mirror https://github.com/fysoul17/devlyn-cli devlyn-cli.git
if [ ! -d devlyn-cli ]; then
    git clone -q devlyn-cli.git devlyn-cli
    git -C devlyn-cli reset -q --hard 660e33aacbd187f97944a6309945899bcf9cfeeb
fi
[ -d sample ] || "$python" "$here/pr_corpus.py" build worktrunk.git sample --sample 100
[ -d whole ] || "$python" "$here/pr_corpus.py" build worktrunk.git whole
others="encode/httpx fastify/fastify golangci/golangci-lint"
for project in $others; do
    name=${project#*/}
    [ -d "$name.git" ] || git clone -q --mirror "https://github.com/$project" "$name.git"
    [ -d "$name-sample" ] || "$python" "$here/pr_corpus.py" build "$name.git" "$name-sample" --sample 100
done
[ -d peer ] || { "$python" -m venv peer && peer/bin/pip install -q git-delete-merged-branches==7.7.0; }
[ -f home/truth.json ] || { rm -rf home && "$python" "$here/home_corpus.py" build home; }

# Other Pythons may load more at start-up, which would flatter the ratios.
run() {
    script=$1
    shift
    PATH="$work/peer/bin:$PATH" peer/bin/python "$here/$script.py" "$@"
}
run worktrees sample --rival
for project in $others; do
    run worktrees "${project#*/}-sample" --rival
done
run worktrees whole --runs 1
run checkouts
run build_output
run space home
run home_speed home
run notes devlyn-cli
run labels .
run cleanups .
run cleanups . --part set-aside
run processes
run pool --bazel "$bazel"
run hooks
run sweep devlyn-cli
run hosts
run parsers
run branches
run scaling
run style
