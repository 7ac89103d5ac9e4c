#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "formats/xlsx/workbook.h"
#include "formats/xlsx/xml_reader.h"

namespace lakepact::xlsx {

/// Gathers one string from the elements inside `<si>` or `<is>`. It joins the runs of formatted
/// text, and leaves out the phonetic readings that Japanese Excel adds.
class RichText {
 public:
  void Start(std::string_view name);
  void End(std::string_view name);
  void Add(std::string_view text);
  size_t size() const { return text_.size(); }
  std::string Take();

 private:
  std::string text_;
  bool in_text_ = false;
  bool in_reading_ = false;
};

/// The table of strings to which cells refer by index. It is read only as far as they have
/// referred, so a look at the header of a large sheet is quick.
class SharedStrings final : private XmlHandler {
 public:
  /// `book` must outlive this.
  SharedStrings(const Workbook& book, int64_t memory_limit);

  /// Nullopt if the table has no such string. Throws Error with kCorrupt, or with kUnsupported if
  /// the strings take more than half of the memory limit.
  std::optional<std::string> Find(int64_t index);
  /// Reads the rest, since damage shows only in the checksum at the end.
  void Finish();

 private:
  void Start(std::string_view name, const XmlAttributes& attributes) override;
  void End(std::string_view name) override;
  void Text(std::string_view text) override;
  void RequireRoom() const;

  const Workbook& book_;
  int64_t memory_limit_;
  std::optional<XmlReader> xml_;
  RichText current_;
  /// Deques grow without a second copy.
  std::deque<char> bytes_;
  std::deque<int64_t> offsets_ = {0};
  bool is_finishing_ = false;
};

}  // namespace lakepact::xlsx
