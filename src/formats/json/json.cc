#include "formats/json/json.h"

#include <arrow/array/builder_binary.h>
#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "formats/input/columns.h"
#include "formats/json/json_cut.h"
#include "formats/json/json_record.h"
#include "formats/text/text_cursor.h"
#include "support/columnar/status.h"

namespace lakepact::source {
namespace {

using Member = JsonRecordParser::Member;
using Outcome = JsonRecordParser::Outcome;

// Beyond this many, only keys that match a wanted column are remembered.
constexpr size_t kMaxKeys = 10'000;

// Distinct keys, in the order in which they were first seen.
class KeyList {
 public:
  explicit KeyList(const std::vector<std::string>& wanted) : wanted_(wanted) {}

  void Add(const std::vector<std::string>& keys) {
    for (const std::string& key : keys) {
      if (seen_.contains(key) || (keys_.size() >= kMaxKeys && !IsWanted(key))) continue;
      seen_.insert(key);
      keys_.push_back(key);
    }
  }

  const std::vector<std::string>& keys() const { return keys_; }

 private:
  bool IsWanted(const std::string& key) const {
    const std::vector<std::string> alone = {key};
    return std::ranges::any_of(
        wanted_, [&](const std::string& name) { return FindColumn(alone, name).has_value(); });
  }

  const std::vector<std::string>& wanted_;
  std::unordered_set<std::string> seen_;
  std::vector<std::string> keys_;
};

// Matches keys to columns once for each sequence of keys, which most records share.
class Shapes {
 public:
  struct Shape {
    std::vector<std::string> keys;
    bool repeats_a_key = false;
    /// The member that holds each wanted column.
    std::vector<std::optional<size_t>> members;
  };

  Shapes(const std::vector<std::string>& wanted, const std::vector<std::string>& expected)
      : wanted_(wanted), expected_(expected.empty() ? wanted : expected), seen_(wanted) {}

  const Shape& Of(const std::vector<Member>& members) {
    const auto fits = [&] {
      return std::ranges::equal(last_->keys, members, {}, {}, &Member::key);
    };
    if (last_ != nullptr && fits()) return *last_;
    if (known_.size() >= kMaxShapes) known_.clear();
    size_t hash = 0;
    for (const Member& member : members) {
      hash = hash * 31 + std::hash<std::string_view>()(member.key);
    }
    const auto [place, is_new] = known_.try_emplace(hash);
    last_ = &place->second;
    if (is_new || !fits()) *last_ = Learn(members);
    return *last_;
  }

  const std::vector<std::string>& keys() const { return seen_.keys(); }

 private:
  static constexpr size_t kMaxShapes = 1024;

  Shape Learn(const std::vector<Member>& members) {
    Shape shape;
    for (const Member& member : members) shape.keys.emplace_back(member.key);
    shape.repeats_a_key = FindRepeatedColumn(shape.keys).has_value();
    for (const std::string& name : wanted_) shape.members.push_back(FindColumn(shape.keys, name));
    seen_.Add(AsExpected(shape.keys));
    return shape;
  }

  // A key that its record gives to a column goes by that column's name, since other records may
  // spell it otherwise.
  std::vector<std::string> AsExpected(const std::vector<std::string>& keys) const {
    std::vector<std::string> names = keys;
    for (const std::string& name : expected_) {
      const std::optional<size_t> key = FindColumn(keys, name);
      if (key && keys[*key] != name && !std::ranges::contains(expected_, keys[*key])) {
        names[*key] = name;
      }
    }
    return names;
  }

  const std::vector<std::string>& wanted_;
  const std::vector<std::string>& expected_;
  KeyList seen_;
  std::unordered_map<size_t, Shape> known_;
  Shape* last_ = nullptr;
};

std::string Describe(Outcome outcome) {
  switch (outcome) {
    case Outcome::kObject:
      return "the record has the same key twice";
    case Outcome::kArray:
    case Outcome::kOtherValue:
      return "the record is not a JSON object";
    case Outcome::kInvalid:
      return "the record has a JSON syntax error";
    case Outcome::kTooWide:
      return fmt::format("the record has more than {} members", kMaxFields);
  }
  std::unreachable();
}

// A literal as the column would have it in a string, so that 1.25 is not taken for "1.250".
std::string Spell(std::string_view literal, const JsonSpelling& spelling) {
  if (literal == "true") return spelling.yes;
  if (literal == "false") return spelling.no;
  std::string text(literal);
  if (text.starts_with('[')) return spelling.marks_arrays ? text.insert(0, kJsonArrayMark) : text;
  const size_t point = text.find('.');
  return point == std::string::npos || text.starts_with('{')
             ? text
             : text.replace(point, 1, spelling.point);
}

class JsonFormat final : public TextFormat {
 public:
  JsonFormat(JsonLayout layout, std::vector<std::string> wanted, Input& input,
             const TextOptions& options)
      : layout_(layout),
        wanted_(std::move(wanted)),
        input_(input),
        options_(options),
        cutter_(input.path, options.property) {
    for (const std::string& name : wanted_) {
      const auto found = options.spellings.find(name);
      spellings_.push_back(found == options.spellings.end() ? nullptr : &found->second);
    }
  }

  size_t Cut(std::string_view text, bool at_end, TextBlock& block) override {
    block.start = cutter_.position();
    const size_t size = layout_ == JsonLayout::kLines ? CutJsonLines(text, block.spans)
                                                      : cutter_.Cut(text, at_end, block.spans);
    if (!block.spans.empty() && !std::exchange(started_, true) && options_.array_records) {
      TakeHeader(text, block.spans);
    }
    return size;
  }

  void Parse(TextBlock& block, Batch& batch) const override {
    block.lines = std::ranges::count(block.text, '\n');
    if (block.spans.empty()) return;
    JsonRecordParser parser;
    Shapes shapes(wanted_, options_.expected);
    std::vector<arrow::StringBuilder> builders(wanted_.size());
    batch.lacking.assign(wanted_.size(), {});
    for (const Span& span : block.spans) {
      const auto text = std::string_view(block.text).substr(span.begin, span.end - span.begin);
      const Outcome outcome = parser.Parse(text);
      const auto* shape = Name(outcome, parser.members()) ? &shapes.Of(parser.members()) : nullptr;
      if (shape == nullptr || shape->repeats_a_key) {
        RequireRecoverable(outcome, block, span);
        std::string reason = Describe(outcome);
        if (outcome == Outcome::kArray && !header_.empty()) {
          reason = fmt::format("the record has {} values but the header has {}",
                               parser.members().size(), header_.size());
        }
        batch.malformed.push_back({batch.rows, std::move(reason), std::string(text)});
        block.flaws.push_back({span.begin});
        shape = nullptr;
      }
      for (size_t i = 0; i < builders.size(); ++i) {
        if (shape != nullptr && wanted_[i] == kWholeRecord) {
          columnar::Check(builders[i].Append(parser.text()));
          continue;
        }
        const Member* member =
            shape != nullptr && shape->members[i] ? &parser.members()[*shape->members[i]] : nullptr;
        if (member == nullptr) batch.lacking[i].push_back(static_cast<int32_t>(batch.rows));
        if (member == nullptr || !member->value) {
          columnar::Check(builders[i].AppendNull());
        } else if (spellings_[i] == nullptr || member->is_string) {
          columnar::Check(builders[i].Append(*member->value));
        } else {
          columnar::Check(builders[i].Append(Spell(*member->value, *spellings_[i])));
        }
      }
      ++batch.rows;
    }
    for (auto& builder : builders) batch.columns.push_back(columnar::Unwrap(builder.Finish()));
    block.keys = shapes.keys();
    if (batch.rows > std::ssize(batch.malformed)) saw_object_ = true;
  }

  void Finish(const TextBlock& block) override {
    keys_.Add(block.keys);
    if (!block.last) return;
    input_.columns = keys_.keys();
    input_.columns_known = saw_object_;
  }

  bool CanResume() const override {
    return layout_ == JsonLayout::kLines && !options_.array_records;
  }

 private:
  // If the first record is an array, all are, and it names their elements.
  void TakeHeader(std::string_view text, std::vector<Span>& records) {
    std::string first(
        text.substr(records.front().begin, records.front().end - records.front().begin));
    first.reserve(first.size() + TextBuffer::kPadding);
    JsonRecordParser parser;
    if (parser.Parse(first) != Outcome::kArray) return;
    header_ = options_.columns;
    if (!header_.empty()) return;
    for (const Member& member : parser.members()) header_.emplace_back(member.value.value_or(""));
    RequireDistinctColumns(header_, input_.path);
    records.erase(records.begin());
  }

  // Leaves the members that count, each with its key. False if the record is no row.
  bool Name(Outcome outcome, std::vector<Member>& members) const {
    if (outcome == Outcome::kArray && !header_.empty() && members.size() == header_.size()) {
      for (size_t i = 0; i < members.size(); ++i) members[i].key = header_[i];
      return true;
    }
    if (!options_.item_keys.empty() && outcome == Outcome::kObject) {
      std::erase_if(members, [&](const Member& member) {
        return !std::ranges::contains(options_.item_keys, member.key);
      });
    }
    return outcome == Outcome::kObject;
  }

  // In a document, nothing tells where the next record starts after a syntax error.
  void RequireRecoverable(Outcome outcome, const TextBlock& block, Span record) const {
    if (layout_ == JsonLayout::kLines || outcome != Outcome::kInvalid) return;
    FailJson(input_.path, block.start.After(std::string_view(block.text).substr(0, record.begin)),
             "the record there has a syntax error");
  }

  JsonLayout layout_;
  std::vector<std::string> wanted_;
  Input& input_;
  const TextOptions& options_;
  std::vector<const JsonSpelling*> spellings_;
  JsonCutter cutter_;
  bool started_ = false;
  std::vector<std::string> header_;
  KeyList keys_{wanted_};
  mutable std::atomic<bool> saw_object_ = false;
};

}  // namespace

std::unique_ptr<Cursor> OpenJson(const OpenFile& source, JsonLayout layout,
                                 const std::vector<std::string>& wanted, Input& input,
                                 const TextOptions& options, const Part& part) {
  TextBuffer buffer =
      part.is_whole() ? TextBuffer(source, options.encoding) : TextBuffer(source, part);
  if (part.is_whole() && layout == JsonLayout::kLines && !options.array_records) {
    buffer.Grow();
    if (IsOneArray(buffer.text())) layout = JsonLayout::kDocument;
  }
  return NewTextCursor(std::move(buffer),
                       std::make_unique<JsonFormat>(layout, wanted, input, options),
                       /*lines_taken=*/0, part.first_row, options);
}

}  // namespace lakepact::source
