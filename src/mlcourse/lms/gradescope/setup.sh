#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=${AUTOGRADER_ROOT:-$(dirname "$here")}

if ! python3 -c "import ensurepip, ctypes; ctypes.CDLL('libseccomp.so.2')" 2>/dev/null; then
    if command -v apt-get >/dev/null; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y ca-certificates libseccomp2 python3-venv
    elif installer=$(command -v dnf || command -v microdnf || command -v yum); then
        "$installer" install -y ca-certificates libseccomp python3 python3-pip
    else
        echo "This image lacks Python 3 or libseccomp, and has neither apt nor dnf." >&2
        exit 1
    fi
fi

# The image's own Python may be too old, and Gradescope's harness depends on it. So it is left
# alone, and uv fetches the version that the instructor grades with.
python3 -m venv "$root/uv"
# Ubuntu 18.04 and Rocky 8 have Python 3.6. Its pip knows none of today's wheels, and uv, which is
# a program of its own, asks for a newer Python than it needs.
pip=("$root/uv/bin/python" -m pip install --quiet --no-cache-dir --only-binary :all:)
"${pip[@]}" "pip==21.3.1; python_version < '3.8'"
"${pip[@]}" --ignore-requires-python --no-compile uv
export UV_PYTHON_INSTALL_DIR="$root/python" UV_NO_CACHE=1
"$root/uv/bin/uv" venv --clear --python "$(cat "$root/source/python-version")" "$root/venv"
cd "$root/source"
install=("$root/uv/bin/uv" pip install --python "$root/venv/bin/python" --compile-bytecode
    --requirement requirements.txt)
if ! "${install[@]}" --constraint constraints.txt; then
    # Some of Jupyter's own dependencies have no wheel for a C library as old as Ubuntu 18.04's.
    echo "Trying again with any version of the libraries that are needed only indirectly."
    "${install[@]}" --constraint direct-constraints.txt --only-binary :all:
fi

# A fault should stop the build, where the instructor sees it, and not the first submission.
export PYTHONPATH="$root/source/grader" XDG_CACHE_HOME="$root/cache"
"$root/venv/bin/python" -P -m mlcourse.lms.gradescope.run "$root" --check
