#include "formats/xlsx/shared_strings.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "formats/xlsx/cell_text.h"
#include "lakepact/diagnostic.h"

namespace lakepact::xlsx {

void RichText::Start(std::string_view name) {
  if (name == "rPh") in_reading_ = true;
  in_text_ = name == "t" && !in_reading_;
}

void RichText::End(std::string_view name) {
  if (name == "rPh") in_reading_ = false;
  in_text_ = false;
}

void RichText::Add(std::string_view text) {
  if (in_text_) text_ += text;
}

std::string RichText::Take() { return Unescaped(std::exchange(text_, {})); }

SharedStrings::SharedStrings(const Workbook& book, int64_t memory_limit)
    : book_(book), memory_limit_(memory_limit) {}

std::optional<std::string> SharedStrings::Find(int64_t index) {
  if (index < 0 || book_.strings_part.empty()) return std::nullopt;
  if (!xml_) {
    xml_.emplace(book_.package.Open(book_.strings_part), book_.package.path,
                 static_cast<XmlHandler&>(*this));
  }
  while (index >= std::ssize(offsets_) - 1) {
    if (!xml_->Advance()) return std::nullopt;
  }
  std::string text(offsets_[index + 1] - offsets_[index], '\0');
  std::copy_n(bytes_.begin() + offsets_[index], text.size(), text.data());
  return text;
}

void SharedStrings::Finish() {
  is_finishing_ = true;
  if (xml_) xml_->ReadAll();
}

void SharedStrings::Start(std::string_view name, const XmlAttributes& /*attributes*/) {
  current_.Start(name);
}

void SharedStrings::End(std::string_view name) {
  current_.End(name);
  if (name != "si" || is_finishing_) return;
  const std::string text = current_.Take();
  bytes_.insert(bytes_.end(), text.begin(), text.end());
  offsets_.push_back(std::ssize(bytes_));
  RequireRoom();
}

void SharedStrings::Text(std::string_view text) {
  if (is_finishing_) return;
  current_.Add(text);
  RequireRoom();
}

void SharedStrings::RequireRoom() const {
  const size_t size = bytes_.size() + current_.size() + offsets_.size() * sizeof(int64_t);
  if (std::cmp_less_equal(size, memory_limit_ / 2)) return;
  throw Error(codes::kUnsupported,
              fmt::format("the shared strings of {} take more than half of the memory limit",
                          book_.package.path),
              "raise --memory-limit");
}

}  // namespace lakepact::xlsx
