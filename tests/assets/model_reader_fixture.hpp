// The fixture and the mesh predicates that the model reader tests share.
#pragma once

#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/random.hpp"

#include <orrery/assets.hpp>

#include <map>

template <>
struct testing::internal::UniversalPrinter<glm::vec3> {
  static void Print(const glm::vec3& v, std::ostream* out) {  // NOLINT(readability-identifier-naming)
    *out << '(' << v.x << ", " << v.y << ", " << v.z << ')';
  }
};

namespace orrery::test {

using Positions = std::vector<glm::vec3>;
using Triangles = std::vector<glm::uvec3>;
using Names = std::vector<std::string>;

inline glm::dvec3 compute_area_vector(const Mesh& mesh, const glm::uvec3& triangle) {
  const glm::dvec3 a = mesh.positions.at(triangle.x);
  return glm::cross(glm::dvec3(mesh.positions.at(triangle.y)) - a,
                    glm::dvec3(mesh.positions.at(triangle.z)) - a) /
         2.0;
}

inline double compute_area(const Mesh& mesh) {
  double sum = 0;
  for (const glm::uvec3& triangle : mesh.triangles) sum += glm::length(compute_area_vector(mesh, triangle));
  return sum;
}

/// Whether each edge is traversed equally often in both directions.
inline bool is_closed(const Mesh& mesh) {
  std::map<std::pair<unsigned, unsigned>, int> edge_balance;
  for (const glm::uvec3& triangle : mesh.triangles) {
    for (int i = 0; i < 3; ++i) {
      ++edge_balance[{triangle[i], triangle[(i + 1) % 3]}];
      --edge_balance[{triangle[(i + 1) % 3], triangle[i]}];
    }
  }
  return std::ranges::all_of(edge_balance, [](const auto& edge) { return edge.second == 0; });
}

inline void expect_near(const Positions& actual, const Positions& expected) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    EXPECT_LE(glm::distance(actual[i], expected[i]), 1e-5)
        << testing::PrintToString(actual[i]) << " should be " << testing::PrintToString(expected[i]);
  }
}

/// Returns a PNG image whose only row is `row`.
inline std::string make_png(const std::vector<glm::u8vec4>& row) {
  return to_png({static_cast<int>(row.size()), 1, row});
}

/// Each method writes `bytes` to the file `name` in a temporary directory, and reads it as a model.
class ModelReaderFixture : public testing::Test {
 protected:
  Model read_geometry(const std::string& name, const std::string& bytes) {
    return read_model(directory.write_file(name, bytes));
  }
  /// Reads with `ReadOptions::appearance`, and requires every mesh to pass `check_mesh`.
  Model read_with_appearance(const std::string& name, const std::string& bytes) {
    Model model = read_model(directory.write_file(name, bytes), {.appearance = true});
    std::ranges::for_each(model.meshes, check_mesh);
    return model;
  }
  Mesh read_flattened(const std::string& name, const std::string& bytes) {
    return flatten(read_geometry(name, bytes));
  }

  void expect_rejected(const std::string& name, const std::string& bytes, const std::string& cause) {
    EXPECT_THAT([&] { read_geometry(name, bytes); },
                testing::ThrowsMessage<Error>(
                    testing::AllOf(testing::HasSubstr(name + ": "), testing::HasSubstr(cause))));
  }

  void expect_mesh(const std::string& name, const std::string& bytes, const Mesh& expected) {
    const Mesh mesh = read_flattened(name, bytes);
    EXPECT_EQ(mesh.positions, expected.positions);
    EXPECT_EQ(mesh.triangles, expected.triangles);
  }

  /// Expects the same mesh from `text` with other line endings, encodings and whitespace.
  void expect_encoding_invariant(const std::string& name, const std::string& text) {
    const Mesh expected = read_flattened(name, text);
    std::string utf16 = "\xff\xfe";
    for (const char c : text) utf16 += {c, '\0'};
    for (const std::string& variant :
         {replace_all(text, "\n", "\r\n"), replace_all(text, "\n", "\r"), "\xef\xbb\xbf" + text, utf16,
          replace_all(text, " ", "\t"), "  " + replace_all(text, "\n", "  \n\n \t"),
          text.substr(0, text.size() - 1)}) {
      SCOPED_TRACE(variant);
      expect_mesh(name, variant, expected);
    }
  }

  /// Truncates, overwrites or extends `bytes` at random. Each trial must throw Error or give a finite mesh.
  void expect_handles_corruption(const std::string& name, const std::string& bytes, int trial_count = 600) {
    Random random(1);
    int rejected_count = 0;
    for (int trial = 0; trial < trial_count; ++trial) {
      std::string corrupted = bytes;
      const std::size_t offset = random.index(bytes.size());
      if (trial % 3 == 0) corrupted.resize(offset);
      if (trial % 3 == 1) corrupted[offset] = static_cast<char>(random.index(256));
      if (trial % 3 == 2) corrupted.insert(offset, std::string(1 + random.index(10), "9-1"[random.index(3)]));
      try {
        EXPECT_TRUE(std::isfinite(compute_area(read_flattened(name, corrupted))));
      } catch (const Error&) {
        ++rejected_count;
      }
    }
    EXPECT_GT(rejected_count, trial_count / 10);
  }

  TemporaryDirectory directory;
};

}  // namespace orrery::test
