#include "lake/catalogs/catalog.h"

#include <utility>

#include "lake/catalogs/glue.h"
#include "lake/catalogs/hive.h"
#include "lake/catalogs/rest.h"

namespace lakepact::catalog {

std::unique_ptr<Catalog> Open(const Settings& settings) {
  switch (settings.kind) {
    case Kind::kHive:
      return OpenHive(settings);
    case Kind::kGlue:
      return OpenGlue(settings);
    case Kind::kRest:
      return OpenRest(settings);
  }
  std::unreachable();
}

}  // namespace lakepact::catalog
