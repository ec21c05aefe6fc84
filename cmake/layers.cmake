include(${CMAKE_CURRENT_LIST_DIR}/find.cmake)

# Applies the compiler settings of every Orrery target. The geometric error bounds assume IEEE arithmetic, so
# fast-math is turned off whatever flags an enclosing project uses.
function(orrery_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  set_target_properties(${target} PROPERTIES CXX_SCAN_FOR_MODULES OFF)  # Scanning would disable unity builds.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wall;-Wextra;-Wpedantic;-Wshadow;-fno-fast-math;-fno-math-errno>")
  # Shaders are embedded with #embed, which both compilers offer in C++23 as an extension.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-c++26-extensions>
    $<$<CXX_COMPILER_ID:Clang>:-Wno-c23-extensions>)
  # Highway compiles each kernel once per instruction set. Processors without SSE4 get the scalar target, because
  # EMU128 takes as long to compile as all the others together. SVE and RVV vectors cannot be struct members.
  # The instrumented presets disable more through ORRERY_DISABLED_SIMD_TARGETS.
  string(JOIN | disabled_targets HWY_SSSE3 HWY_SVE HWY_SVE2 HWY_SVE_256 HWY_SVE2_128 HWY_RVV
    ${ORRERY_DISABLED_SIMD_TARGETS})
  target_compile_definitions(${target} PRIVATE HWY_BROKEN_EMU128=1 "HWY_DISABLED_TARGETS=(${disabled_targets})")
endfunction()

# Links the compiler's C++ library into the installed program `target`, because the system's may be older. The system's
# shared libraries still load their own copy, so this one's symbols are hidden from them. A stream or a locale must not
# pass between the two copies; the further arguments name other libraries to link statically, such as those that
# exchange them. The unwinder, libgcc_s, stays shared, because exceptions do pass.
function(orrery_link_runtime_statically target)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR NOT LINUX OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    return()
  endif()
  foreach(name IN LISTS ARGN)
    find_library(ORRERY_ARCHIVE_${name} lib${name}.a)
    if(NOT ORRERY_ARCHIVE_${name})
      message(WARNING "${target} needs this compiler's C++ library at run time, because lib${name}.a is missing")
      return()
    endif()
    list(APPEND archives ${ORRERY_ARCHIVE_${name}})
  endforeach()
  if(archives)
    # The archives precede the shared libraries of the same names, which are then not needed.
    list(JOIN archives , archives)
    target_link_options(${target} PRIVATE LINKER:--whole-archive,${archives},--no-whole-archive)
  endif()
  target_link_options(${target} PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL,--as-needed,--gc-sections)
  # The C++ library also needs arithmetic routines that an older libgcc_s lacks. The compiler would search its own
  # libgcc_s for them before the archive, which has no unwinder.
  set(CMAKE_CXX_STANDARD_LIBRARIES "${CMAKE_CXX_STANDARD_LIBRARIES} -l:libstdc++.a -lgcc" PARENT_SCOPE)
endfunction()

# Compiles the sources of each directory of `target` as one translation unit, which parses the headers and
# instantiates their templates once. A file that Highway includes once per instruction set is compiled separately.
function(orrery_enable_unity_build target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ORRERY_UNITY} UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} uses_dynamic_dispatch REGEX "foreach_target.h")
    if(NOT uses_dynamic_dispatch)
      cmake_path(GET source PARENT_PATH directory)
      cmake_path(GET directory FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# With ORRERY_PRECOMPILE, gives `target` a precompiled header of the common standard and GLM headers, and of any
# HEADERS from the LINK targets. Targets with the same `variant` share one, so their code generation flags must be equal
# and already set.
function(orrery_use_precompiled_header target variant)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "HEADERS;LINK")
  if(NOT ORRERY_PRECOMPILE)
    return()
  endif()
  set(owner orrery_precompiled_${variant})
  if(NOT TARGET ${owner})
    file(CONFIGURE OUTPUT empty.cpp CONTENT "")
    add_library(${owner} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
    foreach(property IN ITEMS COMPILE_FEATURES COMPILE_OPTIONS CXX_SCAN_FOR_MODULES POSITION_INDEPENDENT_CODE)
      get_property(value TARGET ${target} PROPERTY ${property})
      set_property(TARGET ${owner} PROPERTY ${property} ${value})
    endforeach()
    file(STRINGS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled_headers.txt headers)
    list(APPEND headers ${arg_HEADERS})
    list(TRANSFORM headers REPLACE .+ <\\0>)
    target_precompile_headers(${owner} PRIVATE ${headers})
    target_link_libraries(${owner} PRIVATE glm::glm ${arg_LINK})
  endif()
  target_precompile_headers(${target} REUSE_FROM ${owner})
endfunction()

# Makes the build of `layer` fail if one of its files includes a header outside `used_layers`, their own
# dependencies and `packages`.
function(orrery_add_include_check layer used_layers packages)
  set(layers ${layer})
  foreach(used_layer IN LISTS used_layers)
    get_target_property(transitive_layers orrery_${used_layer} ORRERY_LAYERS)
    list(APPEND layers ${transitive_layers})
  endforeach()
  list(REMOVE_DUPLICATES layers)
  set_target_properties(orrery_${layer} PROPERTIES ORRERY_LAYERS "${layers}")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS src/${layer}/*pp include/orrery/${layer}/*.hpp)
  file(GLOB layer_header include/orrery/${layer}.hpp)
  list(APPEND files ${layer_header})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_layer.cmake)
  add_custom_command(OUTPUT ${layer}.checked DEPENDS ${files} ${script} COMMENT "Checking the includes of ${layer}" VERBATIM
    COMMAND ${CMAKE_COMMAND} -DLAYER=${layer} "-DLAYERS=${layers}" "-DPACKAGES=${packages}" "-DFILES=${files}" -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${layer}.checked)
  target_sources(orrery_${layer} PRIVATE ${layer}.checked)
endfunction()

# Defines the library orrery::<layer> from src/<layer>/.
#
#   USES              the layers that it depends on
#   PACKAGES          what find_package must find, here and for users of an installed copy
#   PUBLIC, PRIVATE   the targets of those packages that it links
#   HEADERS           header-only packages, which users of an installed copy do not need
#   SYSTEM_HEADERS    the POSIX headers that it may include, without ".h"
#
# Inside another project, a layer whose packages are missing is skipped, and only the layers that are linked get
# built.
function(orrery_add_layer layer)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;PACKAGES;PUBLIC;PRIVATE;HEADERS;SYSTEM_HEADERS")
  foreach(used_layer IN LISTS arg_USES)
    if(NOT TARGET orrery::${used_layer})
      message(STATUS "orrery::${layer} is skipped: it needs orrery::${used_layer}")
      return()
    endif()
  endforeach()
  foreach(package IN LISTS arg_PACKAGES arg_HEADERS)
    orrery_find(${package})
    if(${package}_FOUND)
      continue()
    elseif(ORRERY_APP OR layer STREQUAL "geometry")
      message(SEND_ERROR "orrery::${layer} needs the library ${package}, which is missing")
    else()
      message(STATUS "orrery::${layer} is skipped: the library ${package} is missing")
      return()
    endif()
  endforeach()

  set(target orrery_${layer})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
  add_library(${target} STATIC ${sources})
  add_library(orrery::${layer} ALIAS ${target})
  orrery_configure_target(${target})
  orrery_enable_unity_build(${target})
  list(TRANSFORM arg_SYSTEM_HEADERS APPEND .h)
  orrery_add_include_check(${layer} "${arg_USES}" "${arg_PACKAGES};${arg_HEADERS};${arg_SYSTEM_HEADERS}")
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${layer} POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-semantic-interposition>)
  if(NOT layer MATCHES "^(core|io|geometry|bounds|assets)$")
    # Watertight intersection tests need each product rounded separately, so FMA contraction is off.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>)
    orrery_use_precompiled_header(${target} without_contraction)
  elseif(NOT layer MATCHES "^(core|io)$")
    orrery_use_precompiled_header(${target} with_contraction)
  endif()
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  foreach(package IN LISTS arg_HEADERS)
    set(library $<IF:$<TARGET_EXISTS:${package}::${package}>,${package}::${package},PkgConfig::orrery_${package}>)
    target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
  endforeach()
  list(TRANSFORM arg_USES PREPEND orrery:: OUTPUT_VARIABLE used_targets)
  target_link_libraries(${target} PUBLIC ${used_targets} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})

  if(ORRERY_INSTALL)
    install(TARGETS ${target} EXPORT orrery-${layer})
    install(EXPORT orrery-${layer} NAMESPACE orrery:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/orrery)
    set(ORRERY_LAYER_TABLE "${ORRERY_LAYER_TABLE}\
list(APPEND _orrery_layers ${layer})
set(_orrery_${layer}_uses ${arg_USES})
set(_orrery_${layer}_packages ${arg_PACKAGES})
" PARENT_SCOPE)
    # The private layers have no <orrery/LAYER.hpp>, and io has no public header at all.
    install(FILES include/orrery/${layer}.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/orrery OPTIONAL)
    install(DIRECTORY include/orrery/${layer} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/orrery OPTIONAL)
  else()
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()
