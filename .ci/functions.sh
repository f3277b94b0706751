# The parts of .ci/run that decide what is tested. tests/ci/test_functions.py checks them.

fail() {
    echo ".ci/run: $*" >&2
    return 1
}

# copy_tree SOURCE TARGET: the working tree as it stands, without what git ignores.
copy_tree() {
    mkdir "$2"
    git -C "$1" ls-files -z --cached --others --exclude-standard |
        tar -C "$1" --null --ignore-failed-read -T - -cf - | tar -C "$2" -xf -
}

# commit_tree SOURCE TARGET: a new repository whose HEAD is SOURCE's working tree.
commit_tree() {
    copy_tree "$1" "$2"
    git -C "$2" init --quiet
    git -C "$2" add --all --force
    git -C "$2" -c user.name=CI -c user.email=ci@example.invalid -c commit.gpgsign=false \
        commit --quiet --no-verify --message "The working tree"
}

# readme_test_command README: the one line that runs the tests.
readme_test_command() {
    local pattern='^[^#]*bin/pytest$'
    if [ "$(grep -c "$pattern" "$1")" != 1 ]; then
        fail "$1 must have exactly one command that ends in bin/pytest"
        return
    fi
    grep "$pattern" "$1"
}

# require_tests_of REPORT MODULE: fail unless pytest's JUnit report lists a test of the module.
require_tests_of() {
    grep -qsF "classname=\"$2\"" "$1" || fail "no test of $2 was run"
}

# lower_bound PYPROJECT NAME: the lowest version of a dependency that is allowed.
lower_bound() {
    sed -nE "s/^ *\"$2>=([0-9.]+).*/\1/p" "$1" | grep . || fail "$1 gives no lower bound for $2"
}

# oldest_python PYPROJECT: the oldest supported version, such as 3.11.
oldest_python() {
    sed -nE 's/^requires-python = ">=(3\.[0-9]+).*/\1/p' "$1" | grep . ||
        fail "$1 gives no oldest Python"
}

# version_of PYTHON: its version, such as 3.11.
version_of() {
    "$1" -c 'import sys; print("%d.%d" % sys.version_info[:2])'
}

# newest_of PYTHON...: the one with the highest version, of those that run.
newest_of() {
    local python version
    for python in "$@"; do
        if version=$(version_of "$python" 2> /dev/null); then
            echo "$version $python"
        fi
    done | sort -V | tail -1 | cut -d' ' -f2-
}

# require_newer PYTHON VERSION: fail unless the interpreter is newer than the version.
require_newer() {
    local version
    version=$(version_of "$1" 2> /dev/null) || version=0.0
    [ "${version#*.}" -gt "${2#*.}" ] ||
        fail "found no Python newer than $2: install one, or micromamba"
}

# note_unless_oldest PYTHON VERSION: say so if the interpreter isn't the oldest supported one.
note_unless_oldest() {
    local version
    version=$(version_of "$1")
    if [ "$version" != "$2" ]; then
        echo "Note: $1 is Python $version, so the oldest supported one, $2, is NOT tested."
    fi
}
