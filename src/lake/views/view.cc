#include "lake/views/view.h"

#include <array>

#include "lake/views/iceberg/iceberg_view.h"

namespace lakepact::publish {

std::span<const View* const> AllViews() {
  static const std::array kViews = {&IcebergView()};
  return kViews;
}

}  // namespace lakepact::publish
