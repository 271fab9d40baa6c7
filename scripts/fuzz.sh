#!/bin/bash
# Fuzzes each reader of text and workbooks under ASan and UBSan, all at once. Usage: fuzz.sh [SECONDS], default 600.
# Corpora, logs and any failing inputs stay in build-fuzz/.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages "${build_packages[@]}" clang-22 libclang-rt-22-dev
out=build-fuzz
mkdir -p $out
flags=(-std=c++20 -O1 -g1 -I. -D_GLIBCXX_ASSERTIONS "-fsanitize=fuzzer,address,undefined"
  -fno-sanitize-recover=all -Wno-deprecated-declarations)
# The readers that need none of MPI, HDF5 and Eigen. From an archive, each program links its own.
mapfile -t sources < <(grep -LE 'hdf5::|InputFile[&:]' io/{text,names,source,tables,gene_sets,formats,cohort}/*.cpp)
sources+=(engine/base/text.cpp engine/evaluate/ontology.cpp engine/matrix/row_matrix.cpp)
rm -f $out/*.[oa]
printf '%s\n' "${sources[@]}" |
  (cd $out && xargs -P "$(nproc)" -I{} clang++-22 "${flags[@]}" -I.. -c ../{})
ar rcs $out/readers.a $out/*.o

jobs=()
for source in tests/fuzz/*.cpp; do
  name=$(basename "$source" .cpp)
  clang++-22 "${flags[@]}" "$source" $out/readers.a -lcsv -lexpat -lfmt -lutf8proc -lz -lzip \
    -o "$out/$name"
  mkdir -p "$out/$name-corpus"
  "$out/$name" -max_total_time="${1:-600}" -timeout=25 -rss_limit_mb=2048 -max_len=2048 \
    -artifact_prefix="$out/$name-" "$out/$name-corpus" "tests/fuzz/seeds/$name" &> "$out/$name.log" &
  jobs+=($!)
done
status=0
for job in "${jobs[@]}"; do wait "$job" || status=1; done
grep -H -E '^(Done|SUMMARY)' $out/*.log
exit $status
