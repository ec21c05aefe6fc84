#include "assets/model_reader_fixture.hpp"
#include "support/data.hpp"

namespace orrery::test {
namespace {

/// Returns an uncompressed TGA. `pixels` are BGR, with rows from the bottom.
std::string make_tga(std::uint16_t width, std::uint16_t height, const std::string& pixels) {
  return to_bytes<std::uint16_t>({0, 2, 0, 0, 0, 0, width, height, 24}) + pixels;
}

TEST(Images, DecodesToTopDownRgba) {
  const Image expected{1, 2, {{'f', 'e', 'd', 255}, {'c', 'b', 'a', 255}}};
  EXPECT_EQ(decode_image(make_tga(1, 2, "abcdef")), expected);
  const auto make_bmp = [](int height, const std::string& rows) {
    return "BM" + to_bytes<int>({62, 0, 54, 40, 1, height, 24 << 16 | 1, 0, 8, 0, 0, 0, 0}) + rows;
  };
  EXPECT_EQ(decode_image(make_bmp(2, "abc def ")), expected);
  EXPECT_EQ(decode_image(make_bmp(-2, "def abc ")), expected);
  EXPECT_EQ(inverted({1, 1, {{0, 55, 255, 7}}}).at(0, 0), glm::u8vec4(255, 200, 0, 7));
}

TEST(Images, PngRoundTrip) {
  Random random(1);
  Image image{37, 11};
  for (int i = 0; i < 37 * 11; ++i) image.pixels.emplace_back(random.index(256), i, 7, random.index(256));
  const std::string encoded = to_png(image);
  EXPECT_TRUE(encoded.starts_with("\x89PNG"));
  TemporaryDirectory directory;
  EXPECT_EQ(read_image(directory.write_file("a.png", encoded)), image);
  EXPECT_ERROR(read_image(directory.write_file("b.png", encoded.substr(0, 200))),
               "b.png: the image cannot be");
}

TEST(Images, RejectsInvalidInput) {
  EXPECT_ERROR(read_image("absent.png"), "absent.png: ");
  EXPECT_ERROR(decode_image(""), "not a PNG");
  EXPECT_ERROR(decode_image("GIF89a, an unsupported format"), "not a PNG");
  EXPECT_ERROR(decode_image(make_tga(16385, 1, "")), "16384");
  EXPECT_ERROR(decode_image(make_tga(100, 100, "abc")), "truncated");
  EXPECT_ERROR(decode_image(make_tga(16384, 16384, "abc")), "truncated");
  const std::string table = "\xff\xc4\x10\x03\x13" + std::string(16 + 4080, '\xff');
  EXPECT_ERROR(decode_image("\xff\xd8" + table), "Huffman");
  // Inside a comment segment, the same bytes are not a Huffman table.
  EXPECT_ERROR(decode_image("\xff\xd8\xff\xfe\x10\x07" + table), "not a PNG");
  EXPECT_ERROR(to_png({}), "empty");
  EXPECT_ERROR(to_png({2, 2, {{0, 0, 0, 0}}}),
               "image must be a non-empty image with width * height pixels, got 2 x 2 with 1 pixels");
}

TEST(Images, DecodesRealJpegNormalMap) {
  if (get_data_directory().empty()) GTEST_SKIP() << "ORRERY_DATA is not set";
  const Image image = read_image(get_data_directory() / "textures/rock/normal.jpg");
  glm::dvec4 mean(0);
  for (const glm::u8vec4& pixel : image.pixels)
    mean += glm::dvec4(pixel) / (1.0 * image.width * image.height);
  EXPECT_LT(glm::distance(mean, glm::dvec4(128, 128, 245, 255)), 25);
}

TEST(Noise, RejectsNonFinitePoint) {
  EXPECT_ERROR(fractal_noise({0, NAN, 0}),
               "point must be in [-1e+30, 1e+30] in every component, got (0, nan, 0)");
}

}  // namespace
}  // namespace orrery::test
