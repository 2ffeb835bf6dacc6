# What the scripts share. Sourcing it moves to the top of the source tree.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Each release of clang-format and clang-tidy judges differently, so one is fixed.
readonly LINT_RELEASE=22

# What a tarball takes from the node. glibc must match the node's loader, and the vendors'
# libraries need a libgcc_s and a libstdc++ as new as the node's own.
readonly NODE_LIBRARIES='^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util|gcc_s|stdc\+\+))\.so'

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit 1
}

have() {
	command -v "$1" >/dev/null
}

is_installed() {
	[[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Sets $scratch to a new folder that is removed on exit.
make_scratch() {
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
}

# Prints the programs and shared libraries under a folder.
elf_files() {
	local file
	find "$1" -type f | sort | while read -r file; do
		if cmp -s -n 4 "$file" <(printf '\177ELF'); then
			echo "$file"
		fi
	done
}

# check_contents PREFIX: what both packages hold. Runs a script of theirs, so needs $scratch.
check_contents() {
	local file
	for file in share/{man/man1/gpuvet.1*,bash-completion/completions/gpuvet} \
		share/gpuvet/{LICENSE,licences/third-party,check/quick.conf,docs/fleets.md} \
		share/gpuvet/integrations/node-problem-detector.json \
		lib/systemd/system/gpuvet-prometheus.{service,timer} lib/gpuvet/cpu.so; do
		(cd "$1" && compgen -G "$file" >/dev/null) || die "the package lacks $file"
	done
	elf_files "$1" | while read -r file; do
		# An empty or relative entry would load libraries from the working directory.
		if readelf --dynamic "$file" | sed -nE 's/.*\(R(UN)?PATH\).*\[(.*)\]$/\2/p' | tr : '\n' |
			grep -vE '^(/|[$]ORIGIN/)'; then
			die "${file#"$1"/} has a run path that is empty or relative"
		fi
	done
	[[ ! -e $1/lib/gpuvet/fake.so ]] || die "the package holds the tests' fake platform"
	if [[ -e $1/lib/gpuvet/nvidia.so ]]; then
		[[ -s $1/share/gpuvet/licences/cuda-runtime ]] || die "the package lacks CUDA's licence"
	fi
	printf '%s=%q\n' SYSLOG no RESULTS_FOLDER "$scratch" CHECK_FLAGS "--platform cpu" >"$scratch/settings"
	env -i GPUVET_SETTINGS="$scratch/settings" "$1/share/gpuvet/integrations/slurm-health-check"
	# Its verdict depends on whether this user may read the kernel's log.
	grep -q testRunEnd "$scratch/health-check.jsonl" || die "the health check does not find its gpuvet"
}

# Prints "NAME PATH" for each library that a file loads, directly or not, but for NODE_LIBRARIES.
# The path of one that is missing reads "not found".
loaded_libraries() {
	local name path
	LC_ALL=C ldd "$1" | sed -n 's/ (0x[0-9a-f]*)$//; s/ => / /p' | while read -r name path; do
		[[ ${name##*/} =~ $NODE_LIBRARIES ]] || echo "$name $path"
	done
}
