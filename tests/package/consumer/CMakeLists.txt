# A user's project. It builds one of Orrery's examples, from a git URL if it is given one.
cmake_minimum_required(VERSION 4.4)
project(game CXX)

if(URL)
  include(FetchContent)
  FetchContent_Declare(orrery GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(orrery)
else()
  find_package(orrery REQUIRED COMPONENTS ${LAYER})
endif()

add_executable(game ${EXAMPLE})
target_link_libraries(game PRIVATE orrery::${LAYER})
