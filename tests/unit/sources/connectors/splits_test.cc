#include <arrow/array/array_binary.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <fstream>
#include <roaring/roaring64map.hh>

#include "sources/chosen_rows.h"
#include "sources/connectors/connectors.h"
#include "support/temp_dir.h"

namespace lakepact::source {
namespace {

using ::testing::ElementsAre;

// Each as `input:number=value`.
std::vector<std::string> ReadIds(Source& source) {
  std::vector<std::string> rows;
  const auto scan = source.StartScan({"id"});
  const auto reader = scan->NewReader();
  for (Batch batch; reader->Next(batch);) {
    const arrow::StringArray ids(batch.columns[0]->data());
    for (int64_t i = 0; i < batch.rows; ++i) {
      rows.push_back(fmt::format("{}:{}={}", batch.input, batch.RowNumber(i), ids.GetView(i)));
    }
  }
  return rows;
}

std::unique_ptr<SplitRows> Send(const Source& source, const std::vector<Part>& parts) {
  return OpenSplit(LocalFileSystem(), Decode<Split>(Encode(source.MakeSplit(parts))));
}

class Splits : public ::testing::Test {
 protected:
  void Add(std::string_view name, std::string_view text) {
    std::ofstream(request.locations.emplace_back(dir / name)) << text;
  }

  std::unique_ptr<Source> Open() {
    FileSystem& fs = LocalFileSystem();
    return ChooseConnector(fs, request).open(fs, request, findings);
  }

  testing::TempDir dir;
  Request request;
  Diagnostics findings;
};

TEST_F(Splits, CutPartsKeepTheNumbersOfTheWholeSource) {
  std::string text = "id\n";
  for (int i = 0; i < 200'000; ++i) text += fmt::format("{}\n", i);
  Add("a.csv", "id\nx\n");
  Add("b.csv", text);
  const auto source = Open();
  const std::vector<Part> parts = Send(*source, WholeParts(source->inputs()))->CutParts(100'000);
  EXPECT_GT(parts.size(), 3);
  std::vector<std::string> rows;
  for (const Part& part : parts) rows.append_range(ReadIds(*Send(*source, {part})));
  EXPECT_EQ(rows, ReadIds(*source));
}

TEST_F(Splits, CarryAChoiceOfRows) {
  Add("a.csv", "id\nu\nv\n");
  Add("b.csv", "id\nx\ny\nz\n");
  const auto later = SkipFirstRows(Open(), {0, 2});
  const std::vector<Part> second = {WholeParts(later->inputs())[1]};
  EXPECT_THAT(ReadIds(*Send(*later, second)), ElementsAre("1:3=z"));
  std::vector<roaring::Roaring64Map> numbers(2);
  numbers[1].add(uint64_t{2});
  EXPECT_THAT(ReadIds(*Send(*ChooseRows(Open(), numbers), second)), ElementsAre("1:2=y"));
}

TEST_F(Splits, BringBackDigestsAndJsonKeys) {
  Add("a.jsonl", "{\"id\": 1, \"more\": 2}\n");
  const std::string fingerprint = Open()->Fingerprint();
  const auto source = Open();
  const auto rows = Send(*source, WholeParts(source->inputs()));
  rows->Fingerprint();
  ReadIds(*rows);
  source->Learn(Decode<ReaderNotes>(Encode(rows->notes())));
  LocalFileSystem().Delete(request.locations[0]);
  EXPECT_THAT(source->inputs()[0].columns, ElementsAre("id", "more"));
  EXPECT_EQ(source->Fingerprint(), fingerprint);
}

TEST_F(Splits, AreNotMadeOfInlineData) {
  request = {.locations = {"contract.yaml#data"},
             .inline_text = "id\nx\n",
             .decoding = {.fallback = formats::Format::kCsv}};
  EXPECT_FALSE(Open()->abilities().splits);
  EXPECT_THAT(ReadIds(*Open()), ElementsAre("0:1=x"));
}

}  // namespace
}  // namespace lakepact::source
