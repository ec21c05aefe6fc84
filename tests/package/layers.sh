#!/usr/bin/env bash
# layers.sh SOURCE_DIRECTORY: cmake/check_layer.cmake accepts the includes that the layer table allows, and no others.
set -euo pipefail
source_directory=$1
directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT
mkdir -p "$directory"/{src/bounds/fit,include/orrery/bounds}

# is_allowed FILE HEADER
is_allowed() {
  echo "#include $2" >"$directory/$1"
  cmake -DLAYER=bounds '-DLAYERS=bounds;geometry;core' '-DPACKAGES=hwy;;sys/mman.h' "-DFILES=$directory/$1" \
    -P "$source_directory/cmake/check_layer.cmake"
}

for header in '<vector>' '<hwy/highway.h>' '<sys/mman.h>' '"core/assert.hpp"' '<orrery/geometry.hpp>'; do
  is_allowed src/bounds/fit/a.cpp "$header"
done
for header in '<tbb/parallel_for.h>' '<unistd.h>' '<sys/stat.h>' '"io/uri.hpp"' '"collision/convex/hull.hpp"' \
  '<orrery/scene.hpp>' '"bounds/../cover/samples.hpp"'; do
  if is_allowed src/bounds/fit/a.cpp "$header"; then exit 1; fi
done
is_allowed include/orrery/bounds/a.hpp '<glm/vec3.hpp>'
for header in '<hwy/highway.h>' '"core/assert.hpp"'; do
  if is_allowed include/orrery/bounds/a.hpp "$header"; then exit 1; fi
done
