#include "lake/views/view.h"

#include <array>

#include "lake/views/iceberg/iceberg_view.h"

namespace lakepact::publish {

std::span<const View* const> AllViews() {
  static const std::array kViews = {&IcebergView()};
  return kViews;
}

Withdrawn WithdrawViews(const paimon::Store& store, const paimon::Options& options, bool dry_run) {
  Withdrawn withdrawn;
  for (const View* view : AllViews()) view->Withdraw(store, options, dry_run, withdrawn);
  return withdrawn;
}

}  // namespace lakepact::publish
