#pragma once

#include <cstdint>
#include <string_view>

#include "contract/model.h"

namespace lakepact::infer {

/// Tells from a sample of a field's values whether they are personal data. It keeps none of them.
class PersonalEvidence {
 public:
  /// A value that is not blank.
  void Add(std::string_view value);
  /// Whether most of the sample is.
  bool found() const { return personal_ * 2 > tested_; }

 private:
  int64_t seen_ = 0;
  int64_t tested_ = 0;
  int64_t personal_ = 0;
};

/// Classifies the field as PII. It becomes text, which takes every mask. What cannot be text
/// becomes optional, since redacting it gives null.
void MarkPersonal(contract::Field& field);

}  // namespace lakepact::infer
