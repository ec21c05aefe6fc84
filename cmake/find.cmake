# Finds a library quietly, and sets <package>_FOUND. Those without a CMake package come from pkg-config, as the target
# PkgConfig::orrery_<package>. `dejavu` is a font file, and sets ORRERY_DEFAULT_FONT.
macro(orrery_find package)
  if("${package}" MATCHES "^(epoxy|fribidi|harfbuzz|libdeflate|libwebp|libxxhash|openal|sndfile|stb)$")
    find_package(PkgConfig QUIET)
    if(PkgConfig_FOUND)
      pkg_check_modules(orrery_${package} QUIET IMPORTED_TARGET GLOBAL ${package})
    endif()
    set(${package}_FOUND ${orrery_${package}_FOUND})
  elseif("${package}" STREQUAL "dejavu")
    find_file(ORRERY_DEFAULT_FONT DejaVuSans.ttf DOC "The TrueType font that orrery::window embeds"
      PATHS ${CMAKE_PREFIX_PATH} ${CMAKE_SYSTEM_PREFIX_PATH}
      PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/TTF fonts)
    if(ORRERY_DEFAULT_FONT)
      if(NOT TARGET dejavu::dejavu)
        add_library(dejavu::dejavu INTERFACE IMPORTED GLOBAL)
      endif()
      set(dejavu_FOUND TRUE)
    endif()
  else()
    find_package(${package} CONFIG QUIET)
  endif()
endmacro()
