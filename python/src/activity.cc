#include "activity.h"

#include <condition_variable>
#include <mutex>
#include <set>

#include "lakepact/diagnostic.h"
#include "module.h"
#include "support/cloud/storage.h"

namespace lakepact::python {
namespace {

struct Registry {
  std::mutex mutex;
  std::condition_variable ended;
  std::set<Activity*> running;
  bool exiting = false;
  bool forked = false;
  unsigned long main_thread = PyThread_get_thread_ident();
};

// Never destroyed. The child of a fork starts a new one, since the parent's threads are gone.
Registry*& Current() {
  static auto* registry = new Registry();
  return registry;
}

void StopActivities() {
  const nb::gil_scoped_release unlocked;
  Registry& registry = *Current();
  std::unique_lock lock(registry.mutex);
  registry.exiting = true;
  for (Activity* activity : registry.running) activity->cancelled() = true;
  registry.ended.wait(lock, [&] { return registry.running.empty(); });
  if (!registry.forked) cloud::ShutDown();
}

}  // namespace

Activity::Activity() {
  Registry& registry = *Current();
  const std::lock_guard lock(registry.mutex);
  if (registry.exiting && !OnMainThread()) ThrowCancelled();
  registry.running.insert(this);
}

void Activity::End() {
  Registry& registry = *Current();
  const std::lock_guard lock(registry.mutex);
  registry.running.erase(this);
  registry.ended.notify_all();
}

void StopActivitiesAtExit() {
  const nb::object main_thread = nb::module_::import_("threading").attr("main_thread")();
  Current()->main_thread = nb::cast<unsigned long>(main_thread.attr("ident"));
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(StopActivities));
  nb::module_::import_("os").attr("register_at_fork")(
      nb::arg("after_in_child") =
          nb::cpp_function([] { Current() = new Registry{.forked = true}; }));
}

bool OnMainThread() { return PyThread_get_thread_ident() == Current()->main_thread; }

void ThrowCancelled() { throw Error(codes::kCancelled, "the work was cancelled"); }

}  // namespace lakepact::python
