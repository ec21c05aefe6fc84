#include <orrery/assets/hdr_image.hpp>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace orrery::test {
namespace {

const std::string radiance_header = "#?RADIANCE\n# A comment\nFORMAT=32-bit_rle_rgbe\n\n";

/// One run-length encoded row of 8 pixels, each (128, 64, 32) * 2^(131 - 136).
const std::string encoded_hdr_row("\x02\x02\x00\x08\x88\x80\x88\x40\x88\x20\x88\x83", 12);

TEST(HdrImages, FlatAndRunLengthEncodedPixels) {
  TemporaryDirectory directory;
  const HdrImage flat = read_hdr_image(
      directory.write_file("a.hdr", radiance_header + "-Y 2 +X 1\n\x80\x40\x20\x81\x80\x80\x80\x91"));
  EXPECT_EQ(flat.width, 1);
  EXPECT_THAT(flat.pixels, testing::ElementsAre(glm::vec3(1, 0.5F, 0.25F), glm::vec3(65536)));
  const HdrImage encoded = read_hdr_image(
      directory.write_file("b.hdr", radiance_header + "-Y 2 +X 8\n" + encoded_hdr_row + encoded_hdr_row));
  EXPECT_EQ(encoded.height, 2);
  EXPECT_EQ(encoded.pixels, std::vector(16, glm::vec3(4, 2, 1)));
}

TEST(HdrImages, InvalidFilesNamePathAndCause) {
  TemporaryDirectory directory;
  const auto read_bytes = [&](const std::string& bytes) {
    return read_hdr_image(directory.write_file("a.hdr", bytes));
  };
  const std::string valid = radiance_header + "-Y 2 +X 8\n" + encoded_hdr_row + encoded_hdr_row;
  for (std::size_t missing = 1; missing <= 2 * encoded_hdr_row.size(); ++missing)
    EXPECT_ERROR(read_bytes(valid.substr(0, valid.size() - missing)), "a.hdr: the image is truncated")
        << missing;
  EXPECT_ERROR(read_bytes(""), "a.hdr: not a Radiance .hdr image");
  EXPECT_ERROR(read_bytes(radiance_header + "-Y 16000 +X 16000\n"), "truncated");
  EXPECT_ERROR(read_bytes(radiance_header + "-Y 1 +X 99999\n"), "each side must be in [1, 16384]");
  EXPECT_ERROR(read_bytes(replace_all(valid, "\x88\x40", "\x8f\x40")), "cannot be decoded");
}

}  // namespace
}  // namespace orrery::test
