#include "module.h"

#include "activity.h"
#include "errors.h"
#include "spark.h"

NB_MODULE(_native, module) {
  using namespace lakepact::python;  // NOLINT(google-build-using-namespace)
  module.attr("VERSION") = LAKEPACT_VERSION;
  nb::set_leak_warnings(false);
  TranslateErrors();
  StopActivitiesAtExit();
  BindContracts(module);
  BindRuns(module);
  BindFollow(module);
  BindRows(module);
  BindTables(module);
  BindTableChanges(module);
  BindIcebergSchema(module);
  BindIcebergCodec(module);
  BindIcebergScan(module);
  BindSpark(module);
}
