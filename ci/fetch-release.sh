#!/bin/sh
# Usage: fetch-release.sh SOURCE REF PREFIX
#
# Installs the release of orangu that REF points to as PREFIX/bin/orangu. SOURCE is the address of orangu's repository,
# and REF is a tag or a branch in it. ORANGU_RELEASES, if set, is a mirror with a folder for each version.
#
# If there is no such release, it installs nothing and succeeds, and the caller builds from source.
# The same happens if REF is a commit: a user who pins a commit wants exactly that code, and a release's files can be
# replaced. If a download does not match its checksum, the script exits with 2.
set -eu
source=${1%/} ref=$2 prefix=$3
releases=${ORANGU_RELEASES:-${source%.git}/releases/download}
releases=${releases%/}
is_version='^v[0-9]+[.][0-9]+[.][0-9]+$'

none() {
	echo "orangu: $1, so it is built from source." >&2
	exit 0
}

# refs lists the branches and tags. The job's server may lack orangu's repository, as Enterprise Server does with GitHub
# Connect, so it falls back to the repository that hosts the releases.
refs() {
	export GIT_TERMINAL_PROMPT=0
	git ls-remote --heads --tags -- "$source" || git ls-remote --heads --tags -- "${releases%/releases/download}"
}

# version_of prints the tag of a release that is on the same commit as REF. An annotated tag's commit is on its ^{} line.
version_of() {
	refs 2>/dev/null | awk -v ref="$ref" -v is_version="$is_version" '
		{ name = $2; sub(/^refs\/(heads|tags)\//, "", name); sub(/\^[{][}]$/, "", name); commit[name] = $1 }
		END {
			if (!(ref in commit)) exit
			wanted = commit[ref]
			for (name in commit) if (name ~ is_version && commit[name] == wanted) { print name; exit }
		}'
}

[ -n "$ref" ] || none "this copy has no version"
if echo "$ref" | grep -qE '^[0-9a-f]{40,64}$'; then none "$ref is a commit"; fi
version=$(echo "$ref" | grep -E "$is_version" || version_of)
[ -n "$version" ] || none "$ref is not a release"

system=$(uname -s | tr '[:upper:]' '[:lower:]')
processor=$(uname -m | sed -e s/x86_64/amd64/ -e s/aarch64/arm64/)
name=orangu-$version-$system-$processor

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
download() { curl --fail --silent --location --retry 2 --connect-timeout 10 --output "$work/$1" -- "$releases/$version/$1"; }
download checksums.txt || none "the files of $version cannot be downloaded"
wanted=$(tr -d '\r' <"$work/checksums.txt" | awk -v file="$name.tar.gz" '$2 == file || $2 == "*" file { print tolower($1) }')
[ -n "$wanted" ] || none "$version has no archive for $system-$processor"
download "$name.tar.gz" || none "$name.tar.gz cannot be downloaded"

# macOS has shasum but not sha256sum.
actual=$({ sha256sum "$work/$name.tar.gz" 2>/dev/null || shasum -a 256 "$work/$name.tar.gz"; } | cut -d' ' -f1)
if [ "$actual" != "$wanted" ]; then
	echo "orangu: $name.tar.gz has the checksum $actual, and its release says $wanted. Nothing was installed." >&2
	echo "orangu: run the job again; if this repeats, the release or its mirror has been altered." >&2
	exit 2
fi

tar -C "$work" -xzf "$work/$name.tar.gz"
"$work/$name/orangu" --version >/dev/null 2>&1 || none "$name does not run on this machine"
mkdir -p "$prefix/bin"
cp "$work/$name/orangu" "$prefix/bin"
echo "orangu: installed $version." >&2
