#!/usr/bin/env bash
# install.sh wheel|git SOURCE_DIRECTORY BUILD_DIRECTORY PYTHON: installs the Python package into an empty virtual
# environment outside the checkout, and uses it. PYTHON supplies pip, the build backend and NumPy, in place of an index.
set -euo pipefail
method=$1 source=$2 build=$3 python=$4
directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT
cd "$directory"
unset PYTHONPATH ORRERY_ASSIMP_HELPER
cp "$source"/{fuzz/seeds/scene.dae,examples/arm.urdf,tests/python/use_installed_package.py} .

get_site_packages() { "$1" -c 'import sysconfig; print(sysconfig.get_path("platlib"))'; }
install_package() { "$python" -m pip --python environment/bin/python install --quiet --no-index "$@"; }

"$python" -m venv --without-pip environment
tool_packages=$(get_site_packages "$python")
site_packages=$(get_site_packages environment/bin/python)
ln -s "$tool_packages"/numpy* "$site_packages"
package=$site_packages/orrery

case $method in
  wheel)
    wheel=$("$python" "$source/python/tools/build_wheel.py" "$build" wheels)
    [[ $wheel == *-manylinux_* ]]
    install_package "$wheel"
    for name in libassimp5 libpugixml-dev common-licenses/Apache-2.0 nanobind; do
      grep -qi copyright "$site_packages"/orrery-*.dist-info/licenses/third-party/"$name"
    done
    binaries=("$package"/{_core.*.so,bin/orrery,libexec/orrery/orrery-{assimp,engine}})
    compiler_directory=$(dirname "$(realpath "$("$CXX" -print-file-name=libstdc++.so)")")
    if grep -lF -e "$source/" -e "$build/" -e "$compiler_directory" -e "$directory" "${binaries[@]}"; then exit 1; fi

    # Another C++ runtime may precede Debian's, through the loader's cache or the interpreter's RPATH.
    system_directory=/usr/lib/$(dpkg-architecture --query DEB_HOST_MULTIARCH)
    export LD_PRELOAD="$system_directory/libstdc++.so.6 $system_directory/libgcc_s.so.1"
    # The libraries of manylinux, and the dependencies of libX11.
    baseline='^(ld-linux.*|lib(c|m|dl|rt|pthread|z|gcc_s|stdc\+\+|X11|xcb|Xau|Xdmcp|bsd|md))\.so'
    ldd "${binaries[@]}" >dependencies.txt
    if grep 'not found' dependencies.txt; then exit 1; fi
    while read -r library; do
      library=$(realpath "$library")
      [[ $library == "$(realpath "$site_packages")"/orrery.libs/* ]] && continue
      [[ ${library%/*} == "$system_directory" && ${library##*/} =~ $baseline ]] && continue
      echo "the wheel needs $library" >&2
      exit 1
    done < <(awk '$2 == "=>" { print $3 }' dependencies.txt | sort -u)
    environment/bin/python use_installed_package.py --self-contained
    ;;
  git)
    mkdir repository
    cp -r "$source"/{.gitignore,CMakeLists.txt,LICENSE,README.md,pyproject.toml,app,cmake,include,python,src} repository
    git -C repository init -q -b main
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -q -m snapshot
    install_from_git() {
      PYTHONPATH=$tool_packages install_package --no-build-isolation --no-cache-dir "git+file://$directory/repository" \
        --config-settings "cmake.define.CMAKE_CXX_COMPILER_LAUNCHER=$python;$source/python/tools/reuse_object.py;$build" "$@"
    }
    if install_from_git --config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_{hwy,TBB}=ON 2>errors.txt; then exit 1; fi
    grep 'apt-get install libhwy-dev libtbb-dev$' errors.txt
    install_from_git
    rm -rf repository
    environment/bin/python use_installed_package.py
    ;;
esac

# The distribution has only the package, its libraries, its metadata and the command.
record=("$site_packages"/orrery-*.dist-info/RECORD)
if grep -vE '^(orrery(\.libs|-[^/]*\.dist-info)?/|(__pycache__/)?_orrery_command\.|(\.\./)+bin/orrery,)' "${record[@]}"; then exit 1; fi
if grep -E '\.(a|h|hpp|cpp|cmake),' "${record[@]}"; then exit 1; fi
# Any other exported symbol could be bound to another module's copy of the C++ library.
[[ $(nm --dynamic --defined-only --format=just-symbols "$package"/_core.*.so) == PyInit__core ]]

environment/bin/orrery bounds scene.dae | grep radius
environment/bin/python -m orrery render scene.dae --size 32x32 -o scene.png
file scene.png | grep 'PNG image data, 32 x 32'
environment/bin/orrery cover arm.urdf --check arm.yml --require-covered
status=0
environment/bin/orrery bounds missing.obj 2>errors.txt || status=$?
[[ $status == 1 ]]
grep missing.obj errors.txt

# mypy finds the installed stubs, and so rejects the assignment.
printf 'import orrery\nradius: str = orrery.enclosing_sphere(orrery.read_model("scene.dae")).radius\n' >typed.py
unset LD_PRELOAD
if "$python" -m mypy --python-executable environment/bin/python typed.py >errors.txt; then exit 1; fi
grep 'expression has type "float", variable has type "str"' errors.txt
