# Builds an example that links only `layer`, and tests it with a script from tests/examples/, which receives
# `expectation`. The remaining arguments are the example's own.
function(orrery_add_example name layer script expectation)
  add_executable(${name} ${name}.cpp)
  orrery_configure_target(${name})
  target_compile_options(${name} PRIVATE -O0)  # The layers do the work.
  orrery_use_precompiled_header(${name} examples)
  target_link_libraries(${name} PRIVATE orrery::${layer})
  if(script)
    add_test(NAME example.${name}
      COMMAND bash ${PROJECT_SOURCE_DIR}/tests/examples/${script}.sh "${expectation}" $<TARGET_FILE:${name}> ${ARGN})
  endif()
endfunction()

set(hut ${CMAKE_CURRENT_SOURCE_DIR}/hut.obj)
orrery_add_example(fit_points bounds run "radius 3.*visible.*hit at 4")
orrery_add_example(fit_model proxies run "roof: radius 1.41" ${hut})
orrery_add_example(collide collision run "crate penetrates ground by 0.01.*player is 1.1 from ground.*ray hits crate at 4.01")
orrery_add_example(collide_models proxies run "\n3\n3$" ${hut})
orrery_add_example(cover cover run "12 spheres.*worst gap 0\n.*clear")
orrery_add_example(plan_path robot run "edge is blocked.*found a path.*clearance is positive" ${CMAKE_CURRENT_SOURCE_DIR}/arm.urdf)
find_package(ompl CONFIG REQUIRED)
target_include_directories(plan_path SYSTEM PRIVATE ${OMPL_INCLUDE_DIRS})
list(GET OMPL_LIBRARIES 0 ompl_library)  # The others are Boost libraries that Debian's package does not install.
target_link_libraries(plan_path PRIVATE ${ompl_library})
orrery_add_example(play_clips animation run "frames up to radius [0-9].*whole clip [0-9]" ${PROJECT_SOURCE_DIR}/fuzz/seeds/rig.fbx)
orrery_add_example(render_model render run "3 objects drawn" ${hut} hut.png)
orrery_add_example(drop physics run "lands with.*rests at height 0")
# The lit floor is brighter than any part of the sky, and the ball is red.
orrery_add_example(first engine run_in_window "r > 210" ${hut})
orrery_add_example(push engine run_in_window "r > 2 * g && r > 2 * b")
# tests/dungeon plays this one.
orrery_add_example(dungeon engine "" "")
