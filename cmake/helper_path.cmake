# Makes every program that links `library`, directly or not, record `path` as that of the helper program. A static
# library cannot know it, because its prefix may have moved since it was built.
function(orrery_link_helper_path library path)
  # The target of an installed copy is local to a directory, so there may be several.
  if(NOT TARGET orrery_helper_path)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/orrery_helper_path-$<CONFIG>.cpp)
    file(GENERATE OUTPUT ${source} CONTENT "extern \"C\" const char* orrery_get_linked_helper_path();
const char* orrery_get_linked_helper_path() { return R\"path(${path})path\"; }
")
    add_library(orrery_helper_path OBJECT EXCLUDE_FROM_ALL ${source})
    set_target_properties(orrery_helper_path PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_SCAN_FOR_MODULES OFF)
  endif()
  set_property(TARGET ${library} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
    $<BUILD_INTERFACE:orrery_helper_path> $<BUILD_INTERFACE:$<TARGET_OBJECTS:orrery_helper_path>>)
endfunction()
