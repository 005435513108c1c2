#ifndef TENURE_PROPS_PLUGIN_LIBRARY_H_
#define TENURE_PROPS_PLUGIN_LIBRARY_H_

#include <optional>
#include <string>

#include "props/subject/subject.h"
#include "tenure/plugin.h"

namespace tenure::props {

// Loads a plug-in for the rest of the process's life, and checks its declaration.
Result<const tenure_plugin*> LoadPlugin(const std::string& file);

// Makes a heap, or gives the process's own again if the plug-in cannot destroy one.
Result<void*> OpenHeap(const tenure_plugin& plugin, const std::string& options);

// `options`, if given, replace the plug-in's own sets.
Target TargetOf(const tenure_plugin& plugin, const std::optional<std::string>& options);

}  // namespace tenure::props

#endif  // TENURE_PROPS_PLUGIN_LIBRARY_H_
