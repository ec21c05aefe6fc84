#include "window/window_fixture.hpp"

#include <numbers>

namespace orrery::test {
namespace {

using HudPixels = WindowFixture;

TEST_F(HudPixels, RectanglesAreAnchoredBlendedAndCleared) {
  window.resolution = 0.25;
  const PixelRectangle bounds = hud.draw_rectangle({{1, 1}, {-10, -20}}, {31, 41}, {1, 0.2, 0, 1});
  hud.draw_rectangle({.offset = {300, 170}}, {500, 500}, {0, 0, 1, 0.4});
  const Image image = finish_frame();
  EXPECT_EQ(get_ink_bounds(image), glm::ivec4(279, 139, 310, 180));
  EXPECT_TRUE(bounds.contains({279, 139}));
  EXPECT_FALSE(bounds.contains({310, 150}));
  EXPECT_EQ(image.at(279, 139), glm::u8vec4(255, 51, 0, 255));
  EXPECT_EQ(image.at(305, 175), glm::u8vec4(153, 31, 102, 255));
  EXPECT_EQ(get_ink_area(finish_frame()), 0);

  hud.reference_height = 100;
  hud.draw_rectangle({{0.5, 0.5}, {5, 0}, glm::dvec2(0, 0.5)}, {40, 40}, glm::vec4(1), 1000);
  const Image disc = finish_frame();
  EXPECT_EQ(get_ink_bounds(disc), glm::ivec4(170, 60, 250, 140));
  EXPECT_NEAR(get_ink_area(disc), std::numbers::pi * 40 * 40, 5);
}

TEST_F(HudPixels, ImagesAreUprightAndHaveNoFringes) {
  auto sheet = std::make_shared<const Image>(
      Image{2, 2, {{255, 0, 0, 255}, {0, 255, 0, 0}, {10, 20, 30, 255}, {200, 100, 50, 255}}});
  hud.draw_image(sheet, {}, {2, 2});
  hud.draw_image(sheet, {.offset = {10, 0}}, {20, 20},
                 {.tint = {1, 0.5, 0, 1}, .region = PixelRectangle{{1, 1}, {1, 1}}, .pixelated = true});
  hud.draw_image(sheet, {.offset = {100, 0}}, {100, 100});
  const Image image = finish_frame();
  EXPECT_EQ(image.at(0, 0), sheet->at(0, 0));
  EXPECT_EQ(image.at(1, 0), glm::u8vec4(0, 0, 0, 255));
  EXPECT_EQ(image.at(0, 1), sheet->at(0, 1));
  EXPECT_EQ(image.at(10, 0), glm::u8vec4(200, 50, 0, 255));
  EXPECT_NEAR(image.at(150, 5).r, 125, 2);
  EXPECT_EQ(image.at(150, 5).g, 0);

  // Each image may be allocated at the address of the previous one.
  for (int red = 1; red < 4; ++red) {
    sheet.reset();
    sheet =
        std::shared_ptr<const Image>(new Image{1, 1, {{red, 0, 0, 255}}});  // NOLINT(modernize-make-shared)
    hud.draw_image(sheet, {}, {1, 1});
    EXPECT_EQ(finish_frame().at(0, 0).r, red);
  }
}

// DejaVu Sans has 2048 units per em, an ascender of 1901 and a descender of 483. Its "I" is a rectangle from
// (201, 0) to (403, 1493), with an advance of 604.
TEST_F(HudPixels, GlyphMatchesItsOutline) {
  for (const Font& font : {Font(), Font(ORRERY_DEFAULT_FONT)}) {
    const double scale = 128.0 / 2048;
    const TextStyle style{.size = 128, .font = font};
    EXPECT_LT(glm::distance(hud.measure_text("II\nI", style), scale * glm::dvec2(2 * 604, 2 * 2384)), 1e-3);
    hud.draw_text("I", {.offset = {30, 10}}, style);
    const Image image = finish_frame();
    EXPECT_EQ(get_ink_bounds(image), glm::ivec4(43, 36, 55, 129));
    EXPECT_NEAR(get_ink_area(image), 202 * 1493 * scale * scale, 2);
  }
  EXPECT_LT(hud.measure_text("AV").x, hud.measure_text("A").x + hud.measure_text("V").x - 1);
}

TEST_F(HudPixels, DecodesUtf8AndAlignsLines) {
  const auto draw = [&](std::string_view text) {
    hud.draw_text(text, {{1, 0}}, {.size = 40});
    return finish_frame();
  };
  // The Greek capital iota has the outline of "I", and the other pairs have two, three and four bytes.
  EXPECT_EQ(draw("\u0399"), draw("I"));
  EXPECT_NE(draw("é"), draw("è"));
  EXPECT_NE(draw("♥"), draw("♠"));
  EXPECT_NE(draw("\U0001F600"), draw("\U0001F601"));
  EXPECT_EQ(draw("\xEF\xBB\xBFI\r\nI"), draw("I\nI"));
  // An invalid byte, an overlong sequence, a surrogate and a truncated sequence give one U+FFFD per byte.
  EXPECT_EQ(draw("\xFFI\xC0\x80I"), draw("\uFFFDI\uFFFD\uFFFDI"));
  EXPECT_EQ(draw("\xED\xA0\x80I\xE2\x82"), draw("\uFFFD\uFFFD\uFFFDI\uFFFD\uFFFD"));
  EXPECT_EQ(get_ink_bounds(draw("I\n     "))[2], get_ink_bounds(draw("I"))[2]);
}

TEST_F(HudPixels, ReordersRightToLeftTextAndJoinsArabic) {
  const auto draw = [&](std::string_view text) {
    hud.draw_text(text, {}, {.size = 30});
    return finish_frame();
  };
  // The left-to-right override U+202D keeps the order of `glyphs`, and U+202C ends it.
  const auto draw_left_to_right = [&](std::string_view glyphs) {
    return draw(std::string("\xE2\x80") + "\xAD" + std::string(glyphs) + "\xE2\x80" + "\xAC");
  };
  // Hebrew: lamed, which alone has an ascender, is first and therefore rightmost.
  const Image hebrew = draw("\u05DC\u05D1\u05D1");
  const glm::ivec4 bounds = get_ink_bounds(hebrew);
  for (int x = 0; x < bounds[2] / 2; ++x) EXPECT_LE(hebrew.at(x, bounds[1]).r, 127) << x;
  // Digits keep their order, and brackets are mirrored.
  EXPECT_EQ(draw("\u05D0(\u05D1) 12"), draw_left_to_right("12 (\u05D1)\u05D0"));
  EXPECT_EQ(draw("a \u05D0\u05D1 b"), draw_left_to_right("a \u05D1\u05D0 b"));
  // "Salam" is an initial seen, a final lam-alef ligature and an isolated meem.
  EXPECT_EQ(draw("\u0633\u0644\u0627\u0645"), draw_left_to_right("\uFEE1\uFEFC\uFEB3"));
  EXPECT_EQ(draw("\u061C\u200F\u05D0"), draw("\u05D0"));
}

TEST_F(HudPixels, TextSurvivesAtlasGrowthAndEviction) {
  hud.draw_text("Hello", {});
  const Image expected = finish_frame();
  EXPECT_GT(get_ink_area(expected), 100);
  hud.draw_text("Hello", {});
  // Each of these glyphs needs a page of about a million pixels.
  for (int size = 1024; size > 1008; --size)
    hud.draw_text("\u2588", {.offset = {1000, 0}}, {.size = 1.0 * size});
  EXPECT_EQ(finish_frame(), expected);
  hud.draw_text("Hello", {});
  EXPECT_EQ(finish_frame(), expected);
}

TEST_F(HudPixels, PrintIgnoresReferenceHeight) {
  window.print("Größe", Window::Place::bottom_left, 2);
  const Image expected = finish_frame();
  EXPECT_NEAR(get_ink_bounds(expected)[0], 8 + 13 + 1, 1);
  EXPECT_NEAR(get_ink_bounds(expected)[3], 200 - 8 - 13 - 6, 1);
  hud.reference_height = 800;
  window.print("Größe", Window::Place::bottom_left, 2);
  EXPECT_EQ(finish_frame(), expected);
}

TEST_F(HudPixels, RejectsInvalidArguments) {
  EXPECT_ERROR(hud.draw_text("a", {}, {.size = 0}), "TextStyle::size must be");
  EXPECT_ERROR(hud.draw_text("a", {.offset = {NAN, 0}}), "Placement::offset must be");
  EXPECT_ERROR(hud.draw_rectangle({}, {1, 1}, {255, 0, 0, 255}), "color must be in [0, 1]");
  EXPECT_ERROR(hud.draw_rectangle({}, {-1, 1}, glm::vec4(1)), "size must be");
  EXPECT_ERROR(hud.draw_image(nullptr, {}, {1, 1}), "got null");
  EXPECT_ERROR(hud.draw_image(std::make_shared<const Image>(Image{2, 2}), {}, {1, 1}), "image must be");

  TemporaryDirectory directory;
  const std::string bytes = read_file(ORRERY_DEFAULT_FONT);
  EXPECT_ERROR(Font(directory.path() / "a.ttf"), "a.ttf: No such file");
  EXPECT_ERROR(Font(directory.write_file("a.woff", "wOFF....")), "a.woff: not a TrueType or OpenType font");
  for (const std::size_t size : {std::size_t{4}, std::size_t{30}, bytes.size() / 2})
    EXPECT_ERROR(Font(directory.write_file("a.ttf", bytes.substr(0, size))), "a.ttf: truncated");
}

}  // namespace
}  // namespace orrery::test
