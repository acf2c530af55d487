# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the scripts share. Source it.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/perf-lite
export top cache

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# 4 is kselftest's status for a skip.
skip() {
	echo "$*" >&2
	exit 4
}

# Waits until no other script is making this folder, and keeps them out until this one ends.
lock() {
	mkdir -p "$(dirname "$1")"
	exec 9>"$1.lock"
	flock 9
}

# shellcheck disable=SC2120 # The options come from the tests.
can_record() {
	perf record -N -q -k mono "$@" -o - -- true >/dev/null 2>&1
}
