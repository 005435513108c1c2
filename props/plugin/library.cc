#include "props/plugin/library.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/strings/str_format.h"
#include "props/plugin/plugin_subject.h"

namespace tenure::props {
namespace {

constexpr uint64_t kLeastHeapBytes = 8 * kMB;
constexpr uint64_t kMostHeapBytes = kGB;

bool HasKind(const tenure_plugin& plugin, tenure_plugin_kind kind) {
  return plugin.clears[kind] != TENURE_PLUGIN_ABSENT;
}

// The first field that is needed and left out, or null.
const char* FirstMissing(const tenure_plugin& p) {
  struct Field {
    const char* name;
    bool present;
    bool needed = true;
  };
  const bool references =
      std::ranges::count(p.clears, TENURE_PLUGIN_ABSENT) != std::ssize(p.clears);
  const auto has = [](auto* pointer) { return pointer != nullptr; };
  for (const Field& field : std::initializer_list<Field>{
           {"name", has(p.name)},
           {"create", has(p.create)},
           {"allocate", has(p.allocate)},
           {"assign", has(p.assign)},
           {"load", has(p.load)},
           {"store", has(p.store)},
           {"read", has(p.read)},
           {"write", has(p.write)},
           {"collect", has(p.collect)},
           {"address", has(p.address), has(p.pin)},
           {"pin", has(p.pin), has(p.unpin)},
           {"unpin", has(p.unpin), has(p.pin)},
           {"clears", references, has(p.new_reference)},
           {"new_reference", has(p.new_reference), references},
           {"get", has(p.get), references},
           {"is_cleared", has(p.is_cleared), references},
           {"register_finalizer", has(p.register_finalizer), has(p.take_finalizable)},
           {"take_finalizable", has(p.take_finalizable), has(p.register_finalizer)},
           {"run_cycle_to", has(p.run_cycle_to), has(p.release_cycle)},
           {"release_cycle", has(p.release_cycle), has(p.run_cycle_to)},
           {"attach", has(p.attach), has(p.detach)},
           {"detach", has(p.detach), has(p.attach)}}) {
    if (field.needed && !field.present) return field.name;
  }
  return nullptr;
}

Features FeaturesOf(const tenure_plugin& plugin) {
  using enum Feature;
  const bool soft = HasKind(plugin, TENURE_PLUGIN_SOFT);
  const bool weak = HasKind(plugin, TENURE_PLUGIN_WEAK);
  const bool phantom = HasKind(plugin, TENURE_PLUGIN_PHANTOM);
  return Features()
      .With(kObjects)
      .With(kReferences, soft || weak || phantom)
      .With(kSoft, soft)
      .With(kWeak, weak)
      .With(kPhantom, phantom)
      .With(kEphemerons, HasKind(plugin, TENURE_PLUGIN_EPHEMERON))
      .With(kFinalizers, plugin.register_finalizer != nullptr)
      .With(kPins, plugin.pin != nullptr);
}

}  // namespace

Result<const tenure_plugin*> LoadPlugin(const std::string& file) {
  const auto refuse = [&](const std::string& why) {
    return Error{"the plug-in " + file + " " + why};
  };
  // Without a slash, the loader would search the system's folders instead.
  const std::filesystem::path path = std::filesystem::path(".") / file;
  std::error_code unknown;
  if (!exists(path, unknown)) return refuse("does not exist");
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) return refuse(std::string("cannot be loaded: ") + dlerror());
  const auto* plugin =
      static_cast<const tenure_plugin*>(dlsym(library, "tenure_plugin_declaration"));
  if (plugin == nullptr) return refuse("does not export tenure_plugin_declaration");
  if (plugin->version != TENURE_PLUGIN_VERSION) {
    return refuse(
        absl::StrFormat("is for version %d of the interface, and this program has version %d",
                        plugin->version, TENURE_PLUGIN_VERSION));
  }
  if (const char* field = FirstMissing(*plugin))
    return refuse(absl::StrFormat("leaves out `%s`, which it needs", field));
  if (plugin->heap_bytes < kLeastHeapBytes || plugin->heap_bytes > kMostHeapBytes) {
    return refuse(absl::StrFormat("has a `heap_bytes` of %d; it must be from 8 MB to 1 GB",
                                  plugin->heap_bytes));
  }
  return plugin;
}

Result<void*> OpenHeap(const tenure_plugin& plugin, const std::string& options) {
  static auto& lasting = *new std::map<const tenure_plugin*, void*>();
  if (lasting.contains(&plugin)) return lasting[&plugin];
  const char* reason = nullptr;
  void* heap = plugin.create(options.c_str(), &reason);
  if (heap == nullptr) {
    return Error{absl::StrFormat("%s cannot create a heap with the options '%s': %s", plugin.name,
                                 options, reason != nullptr ? reason : "it gave no reason")};
  }
  if (plugin.destroy == nullptr) lasting[&plugin] = heap;
  return heap;
}

Target TargetOf(const tenure_plugin& plugin, const std::optional<std::string>& options) {
  Opaque opaque = {.heap_bytes = plugin.heap_bytes,
                   .conservative = plugin.conservative,
                   .has_phases = plugin.run_cycle_to != nullptr,
                   .has_teardown = plugin.destroy != nullptr};
  for (size_t kind = 0; kind < std::size(plugin.clears); ++kind) {
    opaque.clears_late.at(kind + 1) = plugin.clears[kind] == TENURE_PLUGIN_AFTER_FINALIZERS;
  }
  if (options) {
    opaque.option_sets = {*options};
  } else if (plugin.option_sets != nullptr && plugin.option_sets[0] != nullptr) {
    opaque.option_sets.clear();
    for (const char* const* set = plugin.option_sets; *set != nullptr; ++set)
      opaque.option_sets.emplace_back(*set);
  }
  const auto create = [&plugin, options, usual = opaque.option_sets.front()](Setup setup) {
    if (options || setup.plugin_options.empty()) setup.plugin_options = usual;
    return NewPluginSubject(plugin, std::move(setup));
  };
  return {.collector = plugin.name,
          .build = "plug-in",
          .slots = {},
          .features = FeaturesOf(plugin),
          .has_verifier = plugin.verify != nullptr,
          .opaque = std::move(opaque),
          .events = {},
          .create = create};
}

}  // namespace tenure::props
