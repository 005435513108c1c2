#ifndef TENURE_PROPS_ORACLE_CAMERA_H_
#define TENURE_PROPS_ORACLE_CAMERA_H_

#include "absl/functional/function_ref.h"
#include "props/oracle/frame.h"
#include "props/oracle/model.h"

namespace tenure::props {

// Fills in all but the line and the pause. `view` may be null. `word_is_known` says of an object
// whether the model has its present word.
void Photograph(const Model& model, const View* view, absl::FunctionRef<bool(Word)> word_is_known,
                Frame& frame);

}  // namespace tenure::props

#endif  // TENURE_PROPS_ORACLE_CAMERA_H_
