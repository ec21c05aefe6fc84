# Fails the build if a layer includes a header that its row of the layer table does not allow. All headers share one
# include path, so the compiler cannot check this.
#
#   cmake -DLAYER=name -DLAYERS=allowed;layers -DPACKAGES=allowed;packages;and;system/headers.h -DFILES=... -P check_layer.cmake
cmake_minimum_required(VERSION 4.4)

# The include prefixes of the packages whose headers do not start with the package's name.
set(prefixes_of_Qhull libqhull_r)
set(prefixes_of_TBB tbb)
set(prefixes_of_libwebp webp/)
set(prefixes_of_libxxhash xxhash)
set(prefixes_of_nlohmann_json nlohmann)
set(prefixes_of_openal AL/)
set(prefixes_of_glfw3 GLFW)
set(prefixes_of_harfbuzz hb)
set(prefixes_of_tomlplusplus toml)

list(JOIN LAYERS "|" layer_pattern)
set(public_pattern "^(orrery/(${layer_pattern})[/.]|[a-z_]+$)")
if("geometry" IN_LIST LAYERS)
  string(APPEND public_pattern "|^glm/")
endif()
set(private_pattern "${public_pattern}|^(${layer_pattern})/")
foreach(package IN LISTS PACKAGES)
  foreach(prefix IN LISTS package prefixes_of_${package})
    string(APPEND private_pattern "|^${prefix}")
  endforeach()
endforeach()

foreach(file IN LISTS FILES)
  set(allowed_pattern "${private_pattern}")
  if(file MATCHES "/include/orrery/${LAYER}(/[^/]*)?\\.hpp$")
    set(allowed_pattern "${public_pattern}")
  endif()
  file(STRINGS "${file}" lines REGEX "^ *# *include")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^[^<\"]*[<\"]([^>\"]*).*" "\\1" header "${line}")
    if(NOT header MATCHES "${allowed_pattern}" OR header MATCHES "\\.\\./")
      message(SEND_ERROR "${file} includes ${header}, which the layer ${LAYER} may not use there")
    endif()
  endforeach()
endforeach()
