// This directory has what the FBX and COLLADA readers share. Both formats store a modelling program's own
// data: polygons with attributes on their corners, deformers on control points, and curves on the parameters
// of a transform.
#pragma once

#include "assets/authoring/memory_budget.hpp"
#include "assets/model_desc.hpp"
#include "assets/readers.hpp"

#include <algorithm>
#include <set>

namespace orrery::detail::assets {

/// The state of reading one FBX or COLLADA file.
struct ReadContext {
  explicit ReadContext(const ModelFile& file)
      : options(file.options),
        progress(file.progress),
        directory(file.path.parent_path()),
        budget(file.bytes.size()) {}

  /// Builds the model from `desc`, and adds the warnings. If every mesh is hidden, as in a file of only
  /// collision meshes, all nodes become visible.
  [[nodiscard]] Model finish() && {
    const std::vector<bool> is_visible = compute_visibility(desc.nodes);
    const auto is_hidden = [&](const Attachment& attachment) { return !is_visible[attachment.node]; };
    if (options.ignore_visibility || std::ranges::all_of(desc.attachments, is_hidden)) {
      for (ModelNode& node : desc.nodes) node.visible = true;
    }
    Model model = build_model(std::move(desc), options);
    model.warnings.append_range(warnings);
    return model;
  }

  /// Appends `node` to `desc.nodes`, and returns its index.
  std::uint32_t add_node(ModelNode node) {
    budget.consume(1, 4 * sizeof(ModelNode) + node.name.size());
    desc.nodes.push_back(std::move(node));
    return static_cast<std::uint32_t>(desc.nodes.size() - 1);
  }

  const ReadOptions& options;
  ReadProgress& progress;
  /// The directory that contains the file.
  std::filesystem::path directory;
  MemoryBudget budget;
  ModelDesc desc;
  /// Each kind of skipped content is reported once.
  std::set<std::string> warnings;
  /// For each node, the size of the largest mesh in the units of the node's translation. The first
  /// ClipResampler computes it.
  std::vector<double> model_sizes;
};

/// The maximum depth of the node tree of an FBX or COLLADA file.
inline constexpr int max_node_depth = 1000;

}  // namespace orrery::detail::assets
