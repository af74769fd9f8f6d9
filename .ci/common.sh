# shellcheck shell=sh
# Each job starts with this. $work is what jobs share; $TMPDIR is outside the checkout, and its own.
set -eu
cd "$(dirname "$0")/../.."
root=$PWD
work=$root/build/ci
mkdir -p "$work"
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR HYPOTHESIS_STORAGE_DIRECTORY="$TMPDIR/hypothesis"

unset PYTHONPATH
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

# The kernels are compiled once for all builds. For that, each must use the same compiler and flags,
# in a folder two levels below its source, and that source must lie under CCACHE_BASEDIR.
export CC=gcc SKBUILD_CMAKE_DEFINE=CYRESAMPLE_WERROR=ON SKBUILD_BUILD_DIR="build/ci-${0##*/}"
export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
export CCACHE_DIR="$work/ccache" CCACHE_BASEDIR="$root"

# Puts a virtual environment first on the path.
use() { PATH=$1/bin:$PATH; }

# Usage: new_environment FOLDER [INTERPRETER]
new_environment() {
    "${2:-python3}" -m venv --clear "$1"
    use "$1"
}

# pip unpacks an archive or a URL in $TMPDIR, and builds it there.
pip_install() { CCACHE_BASEDIR=$TMPDIR python -m pip install --no-compile "$@"; }

# The README's command line that ends in this word.
readme_command() { grep -x "python3 -m venv .*$1" README.md; }

# The one file that the job `wheel` made with this suffix.
built() { ls "$work"/dist/*"$1"; }

# Runs installed.py, away from the checkout, after checking that NumPy is the only other package.
check_alone() {
    packages=$(PIP_QUIET=0 pip freeze | sed 's/[ =].*//' | xargs)
    echo "installed: $packages"
    [ "$packages" = "cyresample numpy" ]
    (cd "$TMPDIR" && python -I "$root/.ci/installed.py")
}

# Builds the sdist for another Python, and runs the tests but for those that try only more C.
# Usage: test_on VERSION [REQUIREMENT...]
test_on() {
    new_environment "$TMPDIR/venv" "$work/python$1/bin/python"
    shift
    pip_install "$(built .tar.gz)[test]" "$@"
    python -c 'import sys, numpy; print("Python", sys.version, "NumPy", numpy.__version__)'
    python -m pytest -q --ignore tests/cuda/test_cuda_sanitizers.py \
        -k 'not (sse41 or avx2 or avx512)'
}
