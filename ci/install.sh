#!/bin/sh
# Usage: install.sh SOURCE REF ENGINE FOLDER
#
# Installs orangu under FOLDER, unless it is already there, and prints the folder that contains the program. This script
# must be in a checkout of REF from the repository at SOURCE. It downloads the release that REF points to, or else
# builds the checkout, with the bundled engine if ENGINE is "yes".
set -eu
source=$1 ref=$2 engine=$3 folder=$4
checkout=$(dirname "$0")/..
# REF is part of the name, because a tag installs a downloaded release, while its commit ID installs a build from source.
prefix=$folder/$(git -C "$checkout" rev-parse HEAD)-$(printf %s "$ref" | tr / -)-$(uname -m)-$engine

if [ ! -x "$prefix/bin/orangu" ]; then
	mkdir -p "$prefix/bin"
	# Another job may share the folder, and must never see a partly written program.
	staging=$(mktemp -d "$prefix/staging.XXXXXX")
	trap 'rm -rf "$staging"' EXIT
	sh "$checkout/ci/fetch-release.sh" "$source" "$ref" "$staging"
	if [ ! -x "$staging/bin/orangu" ]; then
		make -C "$checkout" install CPU=portable WITH_ENGINE="$engine" PREFIX="$staging" >&2
	fi
	mv "$staging/bin/orangu" "$prefix/bin/orangu"
fi
echo "$prefix/bin"
