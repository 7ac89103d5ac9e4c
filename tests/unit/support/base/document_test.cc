#include "support/base/document.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

namespace lakepact {
namespace {

using std::string_literals::operator""s;

TEST(Document, LocatesEveryOffset) {
  Document document;
  for (int i = 0; i < 300; ++i) document.text += "é😀x\r\n";
  for (size_t line = 0; line < 300; ++line) {
    EXPECT_EQ(Locate(document, line * 9), (Position{line + 1, 1}));
    EXPECT_EQ(Locate(document, line * 9 + 6), (Position{line + 1, 3}));
  }
  EXPECT_EQ(Locate(document, 1'000'000), (Position{301, 1}));
}

TEST(Document, DecodesEachEncoding) {
  EXPECT_EQ(DecodeText("\xEF\xBB\xBFx"), "x");
  EXPECT_EQ(DecodeText("\xFF\xFEx\0\x3D\xD8\0\xDE"s), "x😀");
  EXPECT_EQ(DecodeText("\xFE\xFF\0x\0\xE9"s), "xé");
  EXPECT_EQ(DecodeText("x\0y\0"s), "x\0y\0"s);
  EXPECT_EQ(DecodeText("\xFF\xFE\0\0x\0\0\0"s), "x");
  EXPECT_EQ(DecodeText("\xFF\xFEx\0y"s), "x\xFF");
}

TEST(Document, RendersTextAndJson) {
  const Document document{.name = "c.yaml", .text = "a:\n é: x"};
  const Diagnostic finding{
      .code = codes::kIo, .message = "bad\x1B", .path = "a.é", .span = Span{8, 9}, .hint = "fix"};
  EXPECT_EQ(RenderText(finding, &document),
            "c.yaml:2:5: error[io]: bad\\x1B\n  at a.é\n  hint: fix\n");
  EXPECT_EQ(RenderText({.code = codes::kIo, .message = "full"}, nullptr), "error[io]: full\n");
  EXPECT_EQ(RenderJson(finding, &document).dump(),
            R"({"code":"io","severity":"error","message":"bad\u001b","file":"c.yaml","line":2,)"
            R"("column":5,"path":"a.é","hint":"fix"})");
}

}  // namespace
}  // namespace lakepact
