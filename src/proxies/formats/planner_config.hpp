// The content that a cuRobo configuration and an XRDF file share.
#pragma once

#include <orrery/proxies/sphere_files.hpp>

namespace orrery::detail::proxies {

struct PlannerConfig {
  /// One limit for each joint.
  struct Limits {
    std::vector<double> values;
    /// Whether the URDF lacks any of them.
    bool has_placeholder = false;
  };

  /// Parallel arrays of joints, in the order of the URDF file. cuRobo's XRDF loader assumes that order.
  struct Joints {
    std::vector<std::string> names;
    std::vector<double> positions;
    Limits accelerations;
    Limits jerks;

    void append(const Joints& other);
  };

  std::string base_link;
  std::vector<std::string> tool_frames;
  bool is_tool_frame_guessed = false;
  std::vector<std::string> sphere_links;
  /// Each ignored pair once, as a map from one link's name to its partners.
  std::map<std::string, std::vector<std::string>> ignored_links;
  Joints active;
  Joints locked;
};

/// Throws Error as `to_xrdf` does.
PlannerConfig make_planner_config(const Robot& robot, const SphereModel& spheres,
                                  const PlannerOptions& options);

}  // namespace orrery::detail::proxies
