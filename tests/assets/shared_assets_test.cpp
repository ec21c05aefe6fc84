#include "assets/cache/shared_assets.hpp"
#include "assets/gltf_fixture.hpp"

#include <atomic>
#include <future>
#include <set>

namespace orrery::test {
namespace {

using detail::assets::AssetKey;
using detail::assets::share_asset;

class SharedAssets : public Gltf {
 protected:
  SharedAssets() {
    json["textures"][0]["source"] = 0;
    json["materials"][0]["emissiveTexture"]["index"] = 0;
    primitive()["material"] = 0;
  }

  std::shared_ptr<const Image> read_texture_image(const std::string& name, const Json& image) {
    json["images"][0] = image;
    return read_with_appearance(name, make_glb()).materials.at(0).emissive_map.image;
  }
};

TEST_F(SharedAssets, KitPiecesShareOneDecodedTexture) {
  const std::string png = make_png({{1, 2, 3, 4}});
  directory.write_file("atlas.png", png);
  directory.write_file("copy.png", png);
  const std::vector<Json> sources{
      {{"uri", "atlas.png"}},
      {{"uri", "copy.png"}},
      {{"bufferView", add_accessor<std::uint8_t>("SCALAR", {png.begin(), png.end()})}}};
  std::set<std::shared_ptr<const Image>> images;
  for (int piece = 0; piece < 203; ++piece)
    images.insert(read_texture_image(std::to_string(piece) + ".glb", sources[piece % 3]));
  ASSERT_EQ(images.size(), 1U);
  EXPECT_EQ((*images.begin())->at(0, 0), glm::u8vec4(1, 2, 3, 4));
}

TEST_F(SharedAssets, ChangedFileIsDecodedAgainAndUnusedImageIsFreed) {
  const auto file = directory.write_file("a.png", make_png({{1, 1, 1, 1}}));
  const auto write_time = std::filesystem::last_write_time(file);
  auto first = read_texture_image("a.glb", {{"uri", "a.png"}});
  directory.write_file("a.png", make_png({{2, 2, 2, 2}}));
  std::filesystem::last_write_time(file, write_time);
  EXPECT_EQ(read_texture_image("a.glb", {{"uri", "a.png"}})->at(0, 0).r, 2);
  EXPECT_EQ(first->at(0, 0).r, 1);
  const std::weak_ptr<const Image> observer = first;
  first.reset();
  EXPECT_TRUE(observer.expired());
}

TEST_F(SharedAssets, DerivedImagesAreShared) {
  directory.write_file("a.mtl", "newmtl a\nmap_Pr rough.png\n");
  const auto read_derived_image = [&](const char* name) {
    return read_with_appearance(name, "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        .materials.at(0)
        .metallic_roughness_map.image;
  };
  directory.write_file("rough.png", make_png({{9, 9, 9, 255}}));
  const auto first = read_derived_image("a.obj");
  ASSERT_NE(first, nullptr);
  EXPECT_EQ(read_derived_image("b.obj"), first);
  directory.write_file("rough.png", make_png({{70, 70, 70, 255}}));
  EXPECT_EQ(read_derived_image("a.obj")->at(0, 0).g, 70);
}

TEST(AssetTable, ThreadsCreateEachAssetOnce) {
  constexpr int key_count = 300;
  std::atomic<int> creation_count = 0;
  const auto request_assets = [&] {
    std::vector<std::shared_ptr<int>> assets;
    assets.reserve(key_count);
    for (int i = 0; i < key_count; ++i) {
      assets.push_back(share_asset(AssetKey("threads").add(std::array{i}), [&] {
        ++creation_count;
        return std::make_shared<int>(i);
      }));
    }
    return assets;
  };
  std::array<std::shared_future<std::vector<std::shared_ptr<int>>>, 4> results;
  for (auto& result : results) result = std::async(std::launch::async, request_assets);
  for (const auto& result : results) EXPECT_EQ(result.get(), results[0].get());
  EXPECT_EQ(creation_count, key_count);
}

TEST(AssetTable, DoesNotGrowOrCacheFailures) {
  const std::size_t initial_count = detail::assets::count_asset_keys();
  for (int i = 0; i < 10'000; ++i)
    share_asset(AssetKey("temporary").add(std::array{i}), [] { return std::make_shared<int>(); });
  EXPECT_LT(detail::assets::count_asset_keys(), 2 * initial_count + 100);

  const AssetKey key("failure");
  EXPECT_ERROR(share_asset(key, []() -> std::shared_ptr<int> { throw Error("first attempt"); }),
               "first attempt");
  EXPECT_EQ(*share_asset(key, [] { return std::make_shared<int>(7); }), 7);
}

TEST(AssetTable, MeshKeyDistinguishesAttributes) {
  const Mesh plain{{{0, 0, 0}}, {}};
  Mesh first_set = plain;
  Mesh second_set = plain;
  first_set.uvs = second_set.second_uvs = {{1, 2}};
  const auto make_key = [](const Mesh& mesh) { return AssetKey("mesh").add_mesh(mesh); };
  EXPECT_EQ(
      (std::set{make_key(plain), make_key(Mesh(plain)), make_key(first_set), make_key(second_set)}).size(),
      3U);
}

}  // namespace
}  // namespace orrery::test
