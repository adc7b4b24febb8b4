#!/bin/sh
# Put the NLTK data that the svm method needs into a folder, from conda-forge. Then set NLTK_DATA to it.
# This is for machines that can't reach NLTK's own downloader. It needs micromamba and 4 GB for a while.
set -eu
target=${1:?usage: scripts/nltk_data.sh FOLDER}
[ -f "$target/.complete" ] && exit 0

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
micromamba create -q -y -p "$scratch/env" -c conda-forge --no-deps nltk_data=2022.05.27
python3 "$(dirname "$0")/convert_nltk_data.py" "$scratch/env/lib/nltk_data" "$target"
touch "$target/.complete"
