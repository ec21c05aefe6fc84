#include "window/window_fixture.hpp"

namespace orrery::test {
namespace {

class TextShaping : public WindowFixture {
 protected:
  /// Returns a frame with `text` at its left edge if `anchor_x` is 0, or at its right edge if it is 1.
  Image render_text(std::string_view text, const TextStyle& style, double anchor_x = 0) {
    hud.draw_text(text, {{anchor_x, 0}, {20 - 40 * anchor_x, 40}}, style);
    return finish_frame();
  }

  double measure_width(std::string_view text, const TextStyle& style) {
    return hud.measure_text(text, style).x;
  }

  const TextStyle built_in{.size = 100};
  /// Lohit Devanagari has ASCII, but no Greek, Hebrew or Arabic, and no U+0301 COMBINING ACUTE ACCENT.
  const TextStyle lohit{.size = 100, .font = Font(ORRERY_DEVANAGARI_FONT)};
};

/// Returns the ink of `image` that is not in `mask`.
Image subtract_ink(Image image, const Image& mask) {
  for (std::size_t index = 0; index < image.pixels.size(); ++index)
    image.pixels[index].r = std::max(image.pixels[index].r - mask.pixels[index].r, 0);
  return image;
}

/// Returns whether `whole` contains the ink of `part`. The tolerance allows an offset of one pixel.
bool contains_ink(const Image& whole, const Image& part) {
  return get_ink_area(subtract_ink(part, whole)) < 0.15 * get_ink_area(part);
}

TEST_F(TextShaping, DevanagariVowelSignIPrecedesItsConsonant) {
  // Both signs follow KA in memory. I is displayed to its left, and II to its right.
  const Image left_ka = render_text("क", lohit);
  const Image right_ka = render_text("क", lohit, 1);
  EXPECT_TRUE(contains_ink(render_text("कि", lohit, 1), right_ka));
  EXPECT_FALSE(contains_ink(render_text("कि", lohit), left_ka));
  EXPECT_TRUE(contains_ink(render_text("की", lohit), left_ka));
  // A run has its own script, whatever starts the line.
  EXPECT_TRUE(contains_ink(render_text("aΩ कि", lohit, 1), right_ka));
}

TEST_F(TextShaping, ConjunctIsNarrowerThanItsConsonants) {
  const double separate_width = measure_width("क", lohit) + measure_width("ष", lohit);
  EXPECT_LT(measure_width("क्ष", lohit), 0.7 * separate_width);
  // U+200C ZERO WIDTH NON-JOINER prevents the conjunct.
  EXPECT_NEAR(measure_width("क्\u200Cष", lohit), separate_width, 1);
}

TEST_F(TextShaping, MarksAreAttachedToTheirBase) {
  // Unicode has no precomposed form of these.
  for (const std::string base : {"x", "X"}) {
    const Image base_image = render_text(base, built_in);
    const glm::ivec4 base_bounds = get_ink_bounds(base_image);
    const glm::ivec4 mark = get_ink_bounds(subtract_ink(render_text(base + "\u0302", built_in), base_image));
    EXPECT_NEAR(mark[0] + mark[2], base_bounds[0] + base_bounds[2], 8) << base;
    EXPECT_THAT(base_bounds[1] - mark[3], testing::AllOf(testing::Gt(0), testing::Lt(15))) << base;
  }
  // DejaVu Sans anchors the Hebrew point hiriq at x = 271 on vav and 784 on samekh, with 2048 units per em.
  for (const auto& [base, anchor_x] : {std::pair("\u05D5", 271), std::pair("\u05E1", 784)}) {
    const Image base_image = render_text(base, built_in);
    const glm::ivec4 base_bounds = get_ink_bounds(base_image);
    const glm::ivec4 mark =
        get_ink_bounds(subtract_ink(render_text(std::string(base) + "\u05B4", built_in), base_image));
    EXPECT_NEAR((mark[0] + mark[2]) / 2.0, 20 + built_in.size * anchor_x / 2048, 1) << base;
    EXPECT_GE(mark[1], base_bounds[3]) << base;
  }
}

TEST_F(TextShaping, JoinsArabicLettersWithoutPresentationForms) {
  // U+06B5 is lam with a small v, and has no presentation forms. Its joined forms have the widths of lam's.
  EXPECT_NEAR(measure_width("\u06B5\u06B5\u06B5", built_in), measure_width("\uFEDF\uFEE0\uFEDE", built_in),
              1);
  EXPECT_LT(measure_width("\u06B5\u06B5\u06B5", built_in), 0.7 * 3 * measure_width("\u06B5", built_in));
}

TEST_F(TextShaping, FallsBackToBuiltInFontByCluster) {
  const double x_width = measure_width("x", lohit);
  ASSERT_GT(std::abs(x_width - measure_width("x", built_in)), 1);
  // The fallback applies to the base of a missing mark, but not to the adjacent clusters.
  EXPECT_NEAR(measure_width("xx\u0301x", lohit), 2 * x_width + measure_width("x", built_in), 1e-3);
  EXPECT_NEAR(get_ink_area(render_text("x\u0301", lohit)), get_ink_area(render_text("x\u0301", built_in)),
              1e-3);
  EXPECT_TRUE(contains_ink(render_text("क\u0301", lohit), render_text("क", lohit)));

  // In a right-to-left run, the letters stay joined, and the parts in each font are in reverse order.
  const std::string word = "\u0633\u064E\u0644\u0627\u0645";
  EXPECT_NEAR(measure_width(word + "!" + word, lohit),
              2 * measure_width(word, built_in) + measure_width("!", lohit), 1e-3);
  const Image mixed = render_text("\u05D0!\u05DC?", lohit);
  EXPECT_TRUE(contains_ink(mixed, render_text("?", lohit)));
  EXPECT_TRUE(contains_ink(mixed, render_text("\u05DC?", lohit)));
}

TEST_F(TextShaping, HandlesTabsAndInvisibleCharacters) {
  const double i_width = measure_width("I", built_in);
  EXPECT_NEAR(measure_width("I\tI", built_in), 200 + i_width, 1e-3);
  EXPECT_NEAR(measure_width("\t\tI\n\t", built_in), 400 + i_width, 1e-3);
  EXPECT_NEAR(measure_width("\u05D0\t\u05D1", built_in), 200 + measure_width("\u05D0", built_in), 1e-3);
  for (const TextStyle& style : {built_in, lohit}) {
    EXPECT_EQ(measure_width("", style), 0);
    EXPECT_EQ(measure_width("\u200B\uFEFF", style), 0);
    EXPECT_EQ(measure_width("I\x01\x7F\u0085\u00AD\u200D\u2060\uFE0FI", style), measure_width("II", style));
  }
}

TEST_F(TextShaping, LongLineKeepsItsClusters) {
  constexpr int word_count = 1000;
  for (const std::string word : {"क्षत्रिय ", "\u0633\u0644\u0627\u0645 "}) {
    std::string line;
    for (int index = 0; index < word_count; ++index) line += word;
    EXPECT_NEAR(measure_width(line, lohit), word_count * measure_width(word, lohit), 1e-3) << word;
  }
  EXPECT_ERROR(hud.measure_text(std::string((std::size_t{16} << 20) + 1, 'a')), "text has 16777217 bytes");
}

}  // namespace
}  // namespace orrery::test
