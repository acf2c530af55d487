# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Bash completion for perf-lite. It asks the program for its commands and options.

_perf_lite_offer() {
	[ "$1" = -W ] || compopt -o filenames 2>/dev/null
	mapfile -t COMPREPLY < <(compgen "$@")
}

# Arguments: the program, the word to complete, and the word before it.
_perf_lite() {
	local program=${1/#\~/$HOME} word=$2 previous=$3 command='' help value i

	COMPREPLY=()
	[[ $program == *perf-jitinj ]] && command=jitinj program=${program%jitinj}lite
	for ((i = 1; i < COMP_CWORD && ${#command} == 0; i++)); do
		case ${COMP_WORDS[i - 1]}:${COMP_WORDS[i]} in
		*:-* | --buildid-dir:* | =:*) ;;
		*) command=${COMP_WORDS[i]} ;;
		esac
	done
	# Bash splits --name=value into three words.
	[ "$previous" = = ] && previous=${COMP_WORDS[COMP_CWORD - 2]}

	if [ "$previous" = --buildid-dir ]; then
		_perf_lite_offer -d -- "$word"
	elif [[ -z $command && $word == -* ]]; then
		_perf_lite_offer -W "$("$program" help | grep Usage: | grep -oE -- '--[a-z-]+')" -- "$word"
	elif [[ -z $command || $command == help ]]; then
		_perf_lite_offer -W "$("$program" help | sed -n 's/^   \([a-z][a-z0-9-]*\) .*/\1/p')" -- "$word"
	elif [[ $previous == "$command" && $command =~ ^(mem|c2c)$ && $word != -* ]]; then
		_perf_lite_offer -W report -- "$word"
	elif [[ $previous == data && $word != -* ]]; then
		_perf_lite_offer -W convert -- "$word"
	else
		# Each line: the letter if there is one, the name, and the value's name if it needs one.
		help=$("$program" "$command" -h 2>/dev/null |
			sed -nE 's/^    (-.,|   ) (--[^ []+)( <[^ ]*>)?.*/ \1 \2\3 /p' | tr , ' ')
		value=$(grep -F -- " $previous " <<<"$help" | grep -o '<.*>')
		case $value:$word in
		'<dir>':*) _perf_lite_offer -d -- "$word" ;;
		'<'*file*'>':* | '<'*path*'>':*) _perf_lite_offer -f -- "$word" ;;
		'<'*) ;;
		:-*) _perf_lite_offer -W "$(grep -oE -- ' --[^ ]+' <<<"$help")" -- "$word" ;;
		*) _perf_lite_offer -f -- "$word" ;;
		esac
	fi
}

complete -F _perf_lite perf-lite perf-jitinj
