#!/bin/sh
# Every figure in docs/benchmarks.md: `make bench [BAZEL=PREFIX] [ONLY="SCRIPT..."]`.
# Clones and tools are kept in .tools/bench.
set -eu
python=$1 bazel=$2 only=$3
here=$(cd "$(dirname "$0")" && pwd)
work=$here/../.tools/bench
all="home_speed checkouts branches sweep hosts worktrees processes hooks notes parsers scaling pool
    space build_output labels cleanups style"

for name in $only; do
    echo "$all" | grep -qw -- "$name" || { echo "ONLY names $name, but the benchmarks are:" $all >&2 && exit 2; }
done
mkdir -p "$work"
cd "$work"
[ -d peer ] || { "$python" -m venv peer && peer/bin/pip install -q git-delete-merged-branches==7.7.0; }

# Other Pythons may load more at start-up, which would flatter the ratios.
run() {
    script=$1
    shift
    PATH="$work/peer/bin:$PATH" peer/bin/python "$here/$script.py" "$@"
}

mirror() {
    [ -d "${1#*/}.git" ] || git clone -q --mirror "https://github.com/$1" "${1#*/}.git"
}

need_home() {
    [ -f home/truth.json ] || { rm -rf home && "$python" "$here/home_corpus.py" build home; }
}

need_notes() {
    [ ! -d devlyn-cli ] || return 0
    mirror fysoul17/devlyn-cli
    git clone -q devlyn-cli.git devlyn-cli
    git -C devlyn-cli reset -q --hard 660e33aacbd187f97944a6309945899bcf9cfeeb
}

landing_proof() {
    for project in max-sixty/worktrunk encode/httpx fastify/fastify golangci/golangci-lint; do
        sample=${project#*/}-sample
        mirror "$project"
        [ -d "$sample" ] || "$python" "$here/pr_corpus.py" build "${project#*/}.git" "$sample" --sample 100
        run worktrees "$sample" --rival
    done
    [ -d whole ] || "$python" "$here/pr_corpus.py" build worktrunk.git whole
    run worktrees whole --runs 1
}

for name in ${only:-$all}; do
    echo "== $name"
    case $name in
    home_speed | space) need_home; run "$name" home ;;
    sweep | notes) need_notes; run "$name" devlyn-cli ;;
    worktrees) landing_proof ;;
    pool) run pool --bazel "$bazel" ;;
    labels) run labels . ;;
    cleanups) run cleanups .; run cleanups . --part set-aside ;;
    *) run "$name" ;;
    esac
done
