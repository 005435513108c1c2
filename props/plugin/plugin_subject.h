#ifndef TENURE_PROPS_PLUGIN_PLUGIN_SUBJECT_H_
#define TENURE_PROPS_PLUGIN_PLUGIN_SUBJECT_H_

#include <memory>

#include "props/subject/subject.h"
#include "tenure/plugin.h"

namespace tenure::props {

// Each object's bytes start with a stamp, which is how a load is told what it has found. A
// reference object is an ordinary one with the plug-in's own in an extra slot. Operations that the
// plug-in lacks, such as an exchange or a clone, are made of those that it has.
Result<std::unique_ptr<Subject>> NewPluginSubject(const tenure_plugin& plugin, Setup setup);

}  // namespace tenure::props

#endif  // TENURE_PROPS_PLUGIN_PLUGIN_SUBJECT_H_
