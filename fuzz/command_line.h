#ifndef TENURE_FUZZ_COMMAND_LINE_H_
#define TENURE_FUZZ_COMMAND_LINE_H_

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

namespace tenure::fuzz {

// For LLVMFuzzerInitialize. Takes the target's own `--flag` and `--flag=VALUE` arguments, which
// libFuzzer ignores, and enters the folder in which the user typed `bazel run`. Ends the process
// after --help, or at a flag that is not `known`.
std::map<std::string, std::string> ReadCommandLine(char** argv, std::string_view help,
                                                   std::initializer_list<std::string_view> known);

// For LLVMFuzzerTestOneInput. libFuzzer starts a thread just before the first input, and until that
// has fallen asleep, LeakSanitizer can take what it allocates for the input's leak.
void AwaitFuzzersOwnThread();

// Prints "tenure: MESSAGE", and exits with status 2.
[[noreturn]] void Refuse(const std::string& message);

}  // namespace tenure::fuzz

#endif  // TENURE_FUZZ_COMMAND_LINE_H_
