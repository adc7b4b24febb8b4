#!/bin/sh
# Installs the systems that the benchmark compares kbpir with, in an environment of their own.
set -eu
target=${1:?usage: scripts/peers.sh FOLDER}
micromamba create -qy -p "$target" -c conda-forge python=3.11 pip spacy spacy-model-en_core_web_sm click
"$target/bin/python" -m pip install --quiet wikipedia2vec wikiextractor
