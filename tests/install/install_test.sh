#!/usr/bin/env bash
# `cmake --install` and the Debian package, from the build that PROGRAM is in.
# shellcheck source=tests/commands/support.sh
source "$(dirname "$0")/../commands/support.sh"

build=$(dirname "$program")
prefix="$scratch/moved here"
cmake --install "$build" --prefix "$scratch/installed" >/dev/null
mv "$scratch/installed" "$prefix"

# Hides the source and build trees from a command, where the kernel allows that.
without_trees() {
    if ! unshare --map-root-user --mount true 2>/dev/null; then "$@" && return || return; fi
    # shellcheck disable=SC2016
    unshare --map-root-user --mount sh -ec \
        'mount -t tmpfs none "$1"; mount -t tmpfs none "$2"; shift 2; exec "$@"' sh "$build" "$root" "$@"
}

# works_alone PREFIX
works_alone() {
    local installed=$1/bin/sketchplan corpus=$1/share/sketchplan/corpus
    cp "$root/scripts/launch" .
    # The status is 1 in a build without SQL.
    sketchplan run "$root/corpus" --out expected &>/dev/null || true
    without_trees ./launch 2 "$installed" run "$corpus" --out out &>/dev/null || true
    cmp out/plans.jsonl expected/plans.jsonl
    expect 0 without_trees "$installed" report out --only checkout-service
    contains stdout "<style>"

    # Stands in for Slurm, and runs the job here, with nothing that says where the program is.
    mkdir stubs
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nSLURM_JOB_ID=1 exec "$@"\n' >stubs/sbatch
    chmod +x stubs/sbatch
    echo launcher=env >site.sh
    PATH=$PWD/stubs:$PATH SKETCHPLAN_SITE=site.sh SKETCHPLAN='' expect 0 without_trees \
        "$1/bin/sketchplan-submit" nightly "$corpus" --only busiest-pods --out night --dir "$corpus/snapshots"
    contains stdout "1 unchanged"
    [[ -s $1/share/doc/sketchplan/docs/cluster.md && -s $1/share/doc/sketchplan/README.md ]]
}

test_an_installation_works_once_moved_and_without_the_trees() { works_alone "$prefix"; }

test_the_package_works_and_names_what_it_needs() {
    if ! command -v dpkg >/dev/null; then echo "skipped, needs dpkg" && return; fi
    expect 0 cpack --config "$build/CPackConfig.cmake" -B .
    dpkg-deb --field sketchplan_*.deb Depends >depends
    contains depends libc6
    contains depends libopenmpi
    lacks depends -dev
    dpkg-deb --field sketchplan_*.deb Recommends | grep -q graphviz
    equal "$(dpkg-deb --contents sketchplan_*.deb | grep -v ' root/root .* \./usr/')" ""
    dpkg-deb --extract sketchplan_*.deb files
    works_alone "$PWD/files/usr"
}

commands() { sketchplan --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'; }
options_of() { sketchplan "$1" --help | grep -oP '^  \K--[a-z-]+'; }

test_the_man_page_has_every_command_and_option() {
    MANWIDTH=1000 expect 0 man --warnings --manpath "$prefix/share/man" sketchplan
    equal "$(cat stderr)" ""
    local command option
    for command in $(commands); do
        contains stdout "$(sketchplan "$command" --help | tail -n 1 | cut -c3-)"
        for option in $(options_of "$command"); do contains stdout "$option"; done
    done
    contains stdout "--format text|json|dot"
}

# offered WORD...: what bash offers for the last word.
offered() {
    # shellcheck source=/dev/null
    source "$prefix/share/bash-completion/completions/sketchplan"
    # shellcheck disable=SC2317
    compopt() { COMPREPLY=("<$2>"); }
    COMP_WORDS=(sketchplan "$@") COMP_CWORD=$#
    _sketchplan sketchplan "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

test_bash_completes_commands_options_and_values() {
    equal "$(offered sn)" snapshot
    equal "$(offered run corpus --fr)" --fresh
    equal "$(offered plan --format '')" "text json dot"
    equal "$(offered diff --format = h)" html
    equal "$(offered plan --run-until stage1)" "stage1_pass1 stage1_pass2"
    equal "$(offered plan --gap '')" ""
    equal "$(offered run --out '')" "<dirnames>"
    equal "$(offered plan --out '') $(offered plan --verbose '')" "<default> <default>"
    local command
    for command in $(commands); do
        equal "$(offered "$command" --)" "$(options_of "$command" | xargs)"
    done
}

test_zsh_is_given_the_same() {
    # shellcheck disable=SC2016
    expect 0 zsh -fc 'fpath=($1); autoload _sketchplan; _arguments() print -rl -- $@
        words=(sketchplan plan -) CURRENT=3; _sketchplan' zsh "$prefix/share/zsh/site-functions"
    equal "$(grep -oP '^\*?\K--[a-z-]+' stdout)" "$(options_of plan)"
    contains stdout ":(text json dot)"
    contains stdout "*--facts=["
}

run_tests
