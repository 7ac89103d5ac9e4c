#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "check/cast/json_text.h"
#include "check/infer/epoch_counts.h"
#include "check/infer/personal_data.h"
#include "check/infer/scalar_evidence.h"
#include "contract/model.h"
#include "support/columnar/arrays.h"

namespace lakepact::infer {

/// What is known of one field's values, at any depth. It holds none of them.
/// `room` counts down the nested fields that all profiles together may still take on.
class Profile {
 public:
  /// Under a `rounding`, a time may have more digits than a table keeps.
  Profile(std::string name, contract::Rounding rounding, int depth = 0)
      : name_(std::move(name)), rounding_(rounding), depth_(depth) {}

  /// Cells of a CSV file.
  void AddText(const columnar::ArrayPtr& text);
  /// One child of unpacked JSON; `quoted` tells for each value whether it was a string.
  void AddJson(const columnar::ArrayPtr& text, const std::vector<bool>& quoted, int& room);
  /// A column of a typed file.
  void AddTyped(const columnar::ArrayPtr& values, int& room);

  const std::string& name() const { return name_; }
  /// The field is required if it had a value in each of `parents`.
  contract::Field ToField(int64_t parents) const;
  /// Adds the number fields within `field`, which `ToField` has made.
  void ListNumbers(contract::Field& field, const std::string& path,
                   std::vector<CountedField>& numbers) const;

 private:
  enum class Shape { kUnknown, kScalar, kObject, kArray, kMap, kMixed };

  /// False if the values have had another shape.
  bool Become(Shape shape);
  void AddScalars(const columnar::ArrayPtr& text, const std::vector<bool>* quoted);
  void AddProperties(const cast::Unpacked& objects, int& room);
  void NotePersonal(const arrow::Array& text);
  /// Null once the field has given up on its children.
  Profile* Child(std::string_view name, int& room);
  void GiveUpChildren();

  std::string name_;
  contract::Rounding rounding_;
  int depth_;
  Shape shape_ = Shape::kUnknown;
  /// Neither null nor blank.
  int64_t values_ = 0;
  PersonalEvidence personal_;
  /// An object had a key such as an email address.
  bool personal_keys_ = false;
  ScalarEvidence scalars_;
  std::vector<Profile> children_;
  bool shapeless_ = false;
};

/// The values of some of the entries of unpacked JSON.
struct JsonValues {
  JsonValues(const cast::Unpacked& json, const columnar::Rows& entries);
  columnar::ArrayPtr text;
  std::vector<bool> quoted;
};

}  // namespace lakepact::infer
