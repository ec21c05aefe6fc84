#!/usr/bin/env bash
# check.sh installed|fetched|deb SOURCE_DIRECTORY BUILD_DIRECTORY: consumes Orrery as another project would.
set -euo pipefail
method=$1 source=$2 build=$3
directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT
cd "$directory"
printf 'v -3 0 0\nv 3 0 0\nv 0 1 0\nf 1 2 3\n' >triangle.obj

cp "$source"/fuzz/seeds/{rig.fbx,scene.dae} .

# Hides every library that a user of `bounds` should not need.
only_glm_and_highway=()
for package in Qhull TBB pugixml yaml-cpp draco assimp nlohmann_json CLI11 GTest meshoptimizer glfw3 PkgConfig; do
  only_glm_and_highway+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
done

# build_consumer LAYER EXAMPLE CMAKE_OPTION...
build_consumer() {
  cmake -S "$source/tests/package/consumer" -B "$1" -G Ninja --no-warn-unused-cli \
    "-DLAYER=$1" "-DEXAMPLE=$source/examples/$2.cpp" "${@:3}" && cmake --build "$1"
}

case $method in
  installed)
    cmake --install "$build" --prefix staged
    mv staged moved
    build_consumer bounds fit_points "-DCMAKE_PREFIX_PATH=$directory/moved" "${only_glm_and_highway[@]}"
    bounds/game | grep 'radius 3'
    build_consumer proxies fit_model "-DCMAKE_PREFIX_PATH=$directory/moved"
    proxies/game triangle.obj | grep 'radius 3'
    build_consumer animation play_clips "-DCMAKE_PREFIX_PATH=$directory/moved"
    animation/game rig.fbx | grep 'whole clip'
    build_consumer engine render_model "-DCMAKE_PREFIX_PATH=$directory/moved"
    engine/game triangle.obj triangle.png | grep '2 objects drawn'
    # COLLADA materials need the helper program, which moved with the prefix.
    engine/game scene.dae scene.png | grep 'objects drawn'
    moved/bin/orrery render scene.dae --size 32x32 -o scene.png
    ln -s moved/bin/orrery link
    ./link doctor | grep OpenGL
    rm moved/libexec/orrery/orrery-{assimp,engine}
    if ./link doctor 2>errors.txt; then exit 1; fi
    grep -F "$(realpath moved)/libexec/orrery/orrery-engine" errors.txt
    if engine/game scene.dae scene.png 2>errors.txt; then exit 1; fi
    grep -F "$(realpath moved)/libexec/orrery/orrery-assimp" errors.txt
    if build_consumer assets fit_model "-DCMAKE_PREFIX_PATH=$directory/moved" "${only_glm_and_highway[@]}" 2>errors.txt; then
      exit 1
    fi
    tr -s ' \n' ' ' <errors.txt | grep 'pugixml is missing'
    ;;
  fetched)
    mkdir repository
    cp -r "$source"/{CMakeLists.txt,cmake,include,src} repository
    git -C repository init -q -b main
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -q -m snapshot
    build_consumer bounds fit_points "-DURL=file://$directory/repository" "${only_glm_and_highway[@]}"
    bounds/game | grep 'radius 3'
    ;;
  deb)
    command -v dpkg-deb || exit 77
    cpack --config "$build/CPackConfig.cmake" -B packed
    dpkg-deb --field packed/orrery_*.deb Depends | grep libhwy
    dpkg-deb --extract packed/orrery_*.deb root
    programs=(root/usr/bin/orrery root/usr/libexec/orrery/orrery-{assimp,engine})
    if grep -qF "$build" "${programs[@]}"; then exit 1; fi
    dpkg-deb --field packed/orrery_*.deb Depends | grep libassimp
    # The compiler's runtime may precede Debian's in the loader's cache, so Debian's directories are put first.
    multiarch=$(dpkg-architecture --query DEB_HOST_MULTIARCH)
    export LD_LIBRARY_PATH=/usr/lib/$multiarch:/lib/$multiarch
    if ldd "${programs[@]}" | grep '=>' | grep -vE "=> (/usr)?/lib/$multiarch/"; then exit 1; fi
    if ldd root/usr/bin/orrery | grep -E 'lib(assimp|epoxy|glfw|openal|X11)'; then exit 1; fi
    root/usr/bin/orrery bounds rig.fbx | grep radius
    root/usr/bin/orrery render scene.dae --size 32x32 -o scene.png
    # These pass data and exceptions to and from C++ libraries that use Debian's runtime.
    root/usr/bin/orrery cover "$source/examples/arm.urdf" --count 12 --objective overshoot --format curobo-spheres -o arm.yml
    root/usr/bin/orrery cover "$source/examples/arm.urdf" --check arm.yml --require-covered
    echo 'version = = 1' >invalid.toml
    status=0
    root/usr/bin/orrery simulate invalid.toml --seconds 1 2>errors.txt || status=$?
    [[ $status == 1 ]]
    grep 'line 1' errors.txt
    root/usr/bin/orrery bounds triangle.obj | grep 'radius 3'
    root/usr/bin/orrery demo --headless | grep 'reached the goal'
    ;;
esac
