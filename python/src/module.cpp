#include "bindings.hpp"

NB_MODULE(_core, module) {
  using namespace orrery::python;
  // A daemon thread or a cancelled job may still hold objects at exit.
  nb::set_leak_warnings(false);
  import_numpy();
  install_exit_barrier();
  module.doc() = "The compiled part of the package. Import its names from `orrery`.";
  module.attr("__version__") = ORRERY_VERSION;
  for (const auto bind :
       {bind_errors, bind_geometry, bind_models, bind_shapes, bind_shape_queries, bind_robots,
        bind_kinematics, bind_collision_checker, bind_self_collision, bind_sphere_covers, bind_decompositions,
        bind_proxy_files, bind_colliders, bind_world, bind_rendering})
    bind(module);
}
